import { readSSE } from 'stepstream';
import { load, saveOnLeaving } from '../storage.js';
import {
  type AgentName,
  deleteChat,
  explain,
  followRun,
  isFinal,
  loadChat,
  type Post,
  post,
  Refusal,
  stopRun,
} from './api.js';
import {
  type Exchange,
  exchangesOf,
  failExchange,
  interruptExchange,
  mergeExchanges,
  newExchange,
  reduceExchange,
} from './exchange.js';

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 4000;
const RELOADED = 'The page was reloaded before the server had this message.';
const FORGOTTEN = 'The server no longer has the earlier messages. It has restarted, or the chat was cleared.';
const NOT_TAKEN = 'Your decision did not reach the server. Please decide again.';

const newId = (): string => crypto.getRandomValues(new BigUint64Array(2)).join('-');

/** What the user has asked of one exchange. It is kept, also across a reload, since the server may not have it yet. */
interface Wishes {
  id?: string;
  decisions?: Record<string, boolean>;
  isStopping?: true;
}

export interface ChatState {
  exchanges: Exchange[];
  wishes: Wishes;
  connection: 'opening' | 'open' | 'broken';
  notice?: string;
}

/** Whether the last reply is running, or has every decision that it needs to go on. */
export function isBusy({ exchanges, wishes: { decisions = {} } }: ChatState): boolean {
  const turn = exchanges.at(-1)?.turn;
  return turn?.pending?.every(({ id }) => id in decisions) ?? turn?.status === 'streaming';
}

/**
 * The chat and its connection, for `useSyncExternalStore`. The page never guesses how a run ended:
 * whenever a stream ends or breaks, it loads the server's record.
 */
export class ChatSession {
  #state: ChatState = { exchanges: [], wishes: load<Wishes>('wishes') ?? {}, connection: 'opening' };
  readonly #listeners = new Set<() => void>();
  readonly #otherTabs = new BroadcastChannel('chat');
  #work = new AbortController();
  #isPosting = false;
  /** A message that failed on its way. It shows last, whenever no reply is running. */
  #unsent = load<Exchange>('unsent');

  constructor() {
    saveOnLeaving('unsent', () => {
      const last = this.#state.exchanges.at(-1);
      const unsent = last?.isUnsent ? last : this.#unsent;
      return unsent && !unsent.isFinal ? failExchange(unsent, unsent.turn.error ?? RELOADED) : null;
    });
    saveOnLeaving('wishes', () => this.#state.wishes);
    this.#otherTabs.addEventListener('message', this.refresh);
    this.refresh();
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  readonly state = (): ChatState => this.#state;

  /** A POST that is out is left to arrive, and refreshes the chat itself. */
  readonly refresh = (): void => {
    if (!this.#isPosting) void this.#keepUp(this.#restart());
  };

  get #last(): Exchange {
    return this.#state.exchanges.at(-1)!;
  }

  /** With the id of an earlier message, it takes that one's place. */
  send(content: string, agent: AgentName, id = newId()): void {
    const regenerate = this.#state.exchanges.some((each) => each.id === id && !each.isUnsent);
    const kept = this.#state.exchanges
      .filter((each) => each.id !== id && !each.isUnsent)
      .map((each) => interruptExchange(each, this.#state.wishes.decisions));
    this.#unsent = undefined;
    const added: Exchange = { ...newExchange(id, content, agent), isUnsent: true };
    this.#set({ exchanges: [...kept, added], wishes: { id }, notice: undefined });
    void this.#post({ messages: [{ id, role: 'user', content }], regenerate, postId: newId() });
  }

  /** A reply that called a tool stays, as the record of what was done. Any other is replaced. */
  retry(): void {
    const { id, turn, agent = 'agent' } = this.#last;
    this.send(turn.task!, agent, turn.parts.some(({ type }) => type === 'tool') ? undefined : id);
  }

  /** The run goes on once every call has a decision. */
  decide(callId: string, isApproved: boolean): void {
    if (isBusy(this.#state)) return;
    const { id, turn } = this.#last;
    const decisions = { ...this.#state.wishes.decisions, [callId]: isApproved };
    this.#set({ wishes: { id, decisions }, notice: undefined });
    if (isBusy(this.#state)) void this.#post({ traceId: turn.traceId!, decisions });
  }

  stop(): void {
    this.#set({ wishes: { ...this.#state.wishes, id: this.#last.id, isStopping: true } });
    this.refresh();
  }

  async clear(): Promise<void> {
    try {
      await deleteChat();
      this.#unsent = undefined;
      this.#set({ exchanges: [], notice: undefined });
      this.#tellOtherTabs();
      this.refresh();
    } catch (error) {
      this.#set({ notice: explain(error) });
    }
  }

  async #post(body: Post): Promise<void> {
    const signal = this.#restart();
    this.#isPosting = true;
    const response = await post(this.#last.agent!, body, signal).catch((error: unknown) => {
      if (!signal.aborted && 'messages' in body)
        this.#setLast(failExchange(this.#last, explain(error), isFinal(error)));
    });
    if (signal.aborted) return;
    this.#isPosting = false;
    this.#tellOtherTabs();
    if (response && 'messages' in body) void this.#loadEarlier(signal);
    // If the run failed, the record says how.
    if (response && !this.#state.wishes.isStopping) await this.#read(response).catch(() => {});
    if (!signal.aborted) this.refresh();
  }

  /** A new message has stopped any run before it, and the record says how far that got. */
  async #loadEarlier(signal: AbortSignal): Promise<void> {
    const loaded = exchangesOf(await loadChat(signal).catch(() => []));
    const index = signal.aborted ? -1 : loaded.findIndex(({ id }) => id === this.#last.id);
    if (index > 0) this.#set({ exchanges: [...loaded.slice(0, index), this.#last] });
  }

  /** Loads the chat, and follows or stops its run, until nothing is running. */
  async #keepUp(signal: AbortSignal): Promise<void> {
    for (let pause = FIRST_RETRY_MS; !signal.aborted;) {
      try {
        this.#adopt(exchangesOf(await loadChat(signal)));
        const { exchanges, wishes } = this.#state;
        const status = exchanges.at(-1)?.turn.status;
        if (wishes.isStopping && (status === 'streaming' || status === 'paused')) await this.#stopRun();
        else if (status === 'streaming') await this.#read(await followRun(signal));
        else return this.#rest();
      } catch (error) {
        if (signal.aborted) return;
        if (isFinal(error)) return this.#giveUp(explain(error));
        this.#set({ connection: 'broken', ...(error instanceof Refusal && { notice: error.message }) });
        await new Promise((resume) => setTimeout(resume, pause));
        pause = Math.min(2 * pause, LONGEST_RETRY_MS);
      }
    }
  }

  /** Says once why the chat cannot be loaded, and leaves nothing that seems to run. */
  #giveUp(reason: string): void {
    if (isBusy(this.#state)) this.#setLast(failExchange(this.#last, reason, true));
    const isTold = this.#state.exchanges.at(-1)?.turn.error === reason;
    this.#set({ connection: 'broken', wishes: {}, notice: isTold ? undefined : reason });
  }

  /** A Stop has done its work, and must not hit a retry in another tab. An unsent message may yet arrive. */
  #rest(): void {
    const { wishes, exchanges } = this.#state;
    if (wishes.isStopping && !exchanges.at(-1)?.isUnsent) this.#set({ wishes: {} });
  }

  async #stopRun(): Promise<void> {
    await stopRun();
    this.#tellOtherTabs();
  }

  #adopt(loaded: Exchange[]): void {
    const { exchanges: shown, wishes, connection, notice } = this.#state;
    const merged = mergeExchanges(loaded, shown.at(-1));
    const unsent = shown.at(-1)?.isUnsent ? shown.at(-1) : this.#unsent;
    this.#unsent = merged.some(({ id }) => id === unsent?.id) ? undefined : unsent;
    const exchanges =
      this.#unsent && merged.at(-1)?.turn.status !== 'streaming' ? [...merged, this.#unsent] : merged;
    const last = exchanges.at(-1);
    const isForgotten = shown[0] && !shown[0].isUnsent && !exchanges.some(({ id }) => id === shown[0]!.id);
    this.#set({
      exchanges,
      wishes: wishes.id === last?.id ? wishes : {},
      connection: 'open',
      notice: isForgotten ? FORGOTTEN : connection === 'broken' ? undefined : notice,
    });
    if (last?.turn.pending && isBusy(this.#state) && !wishes.isStopping)
      this.#set({ wishes: {}, notice: NOT_TAKEN });
  }

  #read(response: Response): Promise<void> {
    return readSSE(response).forEach((event) => this.#setLast(reduceExchange(this.#last, event)));
  }

  /** Ends whatever was being loaded or read. */
  #restart(): AbortSignal {
    this.#work.abort();
    this.#work = new AbortController();
    return this.#work.signal;
  }

  #tellOtherTabs(): void {
    this.#otherTabs.postMessage('changed');
  }

  #setLast(exchange: Exchange): void {
    this.#set({ exchanges: this.#state.exchanges.with(-1, exchange), connection: 'open' });
  }

  #set(fields: Partial<ChatState>): void {
    this.#state = { ...this.#state, ...fields };
    for (const listener of this.#listeners) listener();
  }
}
