import { warn } from '../../common/callbacks.js';
import { toError } from '../../common/errors.js';
import { withinTime } from '../../tools/time-limit.js';
import { listTools, type McpClient, type McpTool } from './client.js';

export type ToolListener = (tools: McpTool[]) => void;

/** Milliseconds for which a changed list of tools may hold up other work. */
const MAX_WAIT_MS = 2000;
const FEEDS = new WeakMap<McpClient, ToolFeed>();

function warnOf(error: unknown): void {
  warn(`The MCP server's tools could not be followed, and stay as they were: ${toError(error).message}`);
}

/** One client's list of tools, as it changes. */
export class ToolFeed {
  readonly #client: McpClient;
  /** Weak, since a program may ask for the tools anew in each request. */
  readonly #listeners = new Set<WeakRef<ToolListener>>();
  #watched: object | undefined;
  #isListening = false;
  #latest: Promise<unknown> = Promise.resolve();
  #queued: Promise<McpTool[]> | undefined;
  #update: Promise<void> | undefined;

  private constructor(client: McpClient) {
    this.#client = client;
  }

  static of(client: McpClient): ToolFeed {
    if (!FEEDS.has(client)) FEEDS.set(client, new ToolFeed(client));
    return FEEDS.get(client)!;
  }

  async current(): Promise<McpTool[]> {
    const mayHaveMissed = await this.#watch();
    const tools = await this.#list();
    if (mayHaveMissed) this.#tell(tools);
    return tools;
  }

  addListener(listener: ToolListener): void {
    for (const each of this.#listeners) if (!each.deref()) this.#listeners.delete(each);
    this.#listeners.add(new WeakRef(listener));
  }

  /** For the end of a call, so that the next request has any tools that the call has brought. It never rejects. */
  async catchUp(signal: AbortSignal): Promise<void> {
    await withinTime({ ms: MAX_WAIT_MS, subject: '', signal }, async () => {
      if (await this.#watch()) this.#refresh();
      await this.#update;
    }).catch(() => {});
  }

  /** True if it had to begin anew, as after a reconnection. */
  async #watch(): Promise<boolean> {
    const client = this.#client;
    const { transport } = client;
    const isNew = transport !== undefined && transport !== this.#watched;
    if (isNew) {
      // A client has one handler for each notification, and that one is the user's.
      const deliver = transport.onmessage?.bind(transport);
      transport.onmessage = (message, extra) => {
        deliver?.(message, extra);
        if ('method' in message && message.method === 'notifications/tools/list_changed') this.#refresh();
      };
      this.#watched = transport;
    }
    // From the protocol of 2026-07-28 on, a server tells only those who ask.
    const mustAsk =
      client.getProtocolEra?.() === 'modern' && client.getServerCapabilities?.()?.tools?.listChanged;
    if (!mustAsk || (this.#isListening && !isNew)) return isNew;
    this.#isListening = true;
    await client.listen!({ toolsListChanged: true }, { timeout: MAX_WAIT_MS }).then(({ closed }) => {
      void closed.then(() => (this.#isListening = false));
    }, warnOf);
    return true;
  }

  /** One listing runs at a time, and all who ask meanwhile share the next. */
  #list(): Promise<McpTool[]> {
    if (this.#queued) return this.#queued;
    const begin = (): Promise<McpTool[]> => {
      this.#queued = undefined;
      return listTools(this.#client);
    };
    return (this.#latest = this.#queued = this.#latest.then(begin, begin));
  }

  #refresh(): void {
    this.#update = this.#list().then(
      (tools) => this.#tell(tools),
      // A client that was closed meanwhile has no tools to follow.
      (error: unknown) => this.#client.transport && warnOf(error),
    );
  }

  #tell(tools: McpTool[]): void {
    for (const listener of this.#listeners) {
      try {
        listener.deref()?.(tools);
      } catch (error) {
        warnOf(error);
      }
    }
  }
}
