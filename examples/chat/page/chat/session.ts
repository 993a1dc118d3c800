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
  wasNotTaken,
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
const RELOADED =
  'The page was reloaded while this message was on its way. It may still arrive, and is safe to send again.';
const FORGOTTEN = 'The server no longer has the earlier messages. It has restarted, or the chat was cleared.';
const NOT_TAKEN = 'Your decision did not reach the server. Please decide again.';

const newId = (): string => crypto.getRandomValues(new BigUint64Array(2)).join('-');

/** What the user has decided in one exchange. It is kept, also across a reload, since the server may not have it yet. */
interface Wishes {
  id?: string;
  decisions?: Record<string, boolean>;
}

export interface ChatState {
  exchanges: Exchange[];
  wishes: Wishes;
  /** The messages whose replies the user has stopped, until the server's record shows that they have ended. */
  stops: string[];
  connection: 'opening' | 'open' | 'broken';
  notice?: string;
}

/** Whether the last reply is running, or has every decision that it needs to go on. */
export function isBusy({ exchanges, wishes: { decisions = {} } }: ChatState): boolean {
  const turn = exchanges.at(-1)?.turn;
  return turn?.pending?.every(({ id }) => id in decisions) ?? turn?.status === 'streaming';
}

export function isStopping({ exchanges, stops }: ChatState): boolean {
  return stops.some((id) => id === exchanges.at(-1)?.id);
}

/**
 * The chat and its connection, for `useSyncExternalStore`. The page never guesses how a run ended:
 * whenever a stream ends or breaks, it loads the server's record.
 */
export class ChatSession {
  #state: ChatState = {
    exchanges: [],
    wishes: load<Wishes>('wishes') ?? {},
    stops: load<string[]>('stops') ?? [],
    connection: 'opening',
  };
  readonly #listeners = new Set<() => void>();
  readonly #otherTabs = new BroadcastChannel('chat');
  #work = new AbortController();
  #isPosting = false;
  /** The chat may have gone on unseen, and a DELETE stops whichever run it has by now. */
  #isBehind = true;
  /** A POST waits for these, since one that it overtook would stop its run. */
  #stopsOnTheirWay: Promise<unknown> = Promise.resolve();
  /** A message that failed on its way. It shows last, whenever no reply is running. */
  #unsent = load<Exchange>('unsent');

  constructor() {
    saveOnLeaving('unsent', () => {
      const last = this.#state.exchanges.at(-1);
      const unsent = last?.isUnsent ? last : this.#unsent;
      if (!unsent || unsent.isFinal) return null;
      return failExchange(unsent, unsent.postId ? RELOADED : (unsent.turn.error ?? RELOADED));
    });
    saveOnLeaving('wishes', () => this.#state.wishes);
    saveOnLeaving('stops', () => this.#state.stops);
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

  /** The text of a failed message takes its place, unless its reply called a tool and so is a record of what was done. */
  send(content: string, agent: AgentName): void {
    const failed = [this.#state.exchanges.at(-1), this.#unsent].find(
      (each) =>
        each?.turn.status === 'error' &&
        each.turn.task === content &&
        !each.turn.parts.some(({ type }) => type === 'tool'),
    );
    const { id = newId(), postId = newId() } = failed ?? {};
    const regenerate = this.#state.exchanges.some((each) => each.id === id && !each.isUnsent);
    const kept = this.#state.exchanges
      .filter((each) => each.id !== id && !each.isUnsent)
      .map((each) => interruptExchange(each, this.#state.wishes.decisions));
    this.#unsent = undefined;
    const added: Exchange = { ...newExchange(id, content, agent), isUnsent: true, postId };
    const stops = this.#state.stops.filter((each) => each !== id);
    this.#set({ exchanges: [...kept, added], wishes: {}, stops, notice: undefined });
    void this.#post({ messages: [{ id, role: 'user', content }], regenerate, postId });
  }

  retry(): void {
    this.send(this.#last.turn.task!, this.#last.agent ?? 'agent');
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
    this.#set({ stops: [...this.#state.stops, this.#last.id] });
    // If this fails, or overtakes the run's own POST, `#keepUp` sends another.
    if (!this.#isBehind) this.#stopRun().catch(() => {});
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
    this.#isBehind = false;
    await this.#stopsOnTheirWay;
    const response = await post(this.#last.agent!, body, signal).catch((error: unknown) => {
      if (signal.aborted || !('messages' in body)) return;
      const postId = wasNotTaken(error) ? undefined : body.postId;
      this.#setLast({ ...failExchange(this.#last, explain(error), isFinal(error)), postId });
    });
    if (signal.aborted) return;
    this.#isPosting = false;
    this.#tellOtherTabs();
    if (response && isStopping(this.#state)) await this.#stopRun().catch(() => {});
    else if (response) {
      if ('messages' in body) void this.#loadEarlier(signal);
      // If the run failed, the record says how.
      await this.#read(response).catch(() => {});
    }
    if (!signal.aborted) this.refresh();
  }

  /** A new message has stopped any run before it, and the record says how far that got. */
  async #loadEarlier(signal: AbortSignal): Promise<void> {
    const loaded = exchangesOf(await loadChat(signal).catch(() => []));
    const index = signal.aborted ? -1 : loaded.findIndex(({ id }) => id === this.#last.id);
    if (index > 0) this.#set({ exchanges: [...loaded.slice(0, index), this.#last] });
  }

  /** Loads the chat, and follows or stops its run, until nothing is running or may still arrive. */
  async #keepUp(signal: AbortSignal): Promise<void> {
    let pause = FIRST_RETRY_MS;
    const wait = async (): Promise<void> => {
      await new Promise((resume) => setTimeout(resume, pause));
      pause = Math.min(2 * pause, LONGEST_RETRY_MS);
    };
    while (!signal.aborted) {
      try {
        this.#isBehind = true;
        await this.#stopsOnTheirWay;
        const loaded = exchangesOf(await loadChat(signal));
        this.#isBehind = false;
        this.#adopt(loaded);
        const last = loaded.at(-1);
        if (last && this.#state.stops.includes(last.id)) await this.#stopRun();
        else if (last?.turn.status === 'streaming') await this.#read(await followRun(signal));
        else if (this.#unsent?.postId) await wait();
        else return;
      } catch (error) {
        if (signal.aborted) return;
        this.#isBehind = true;
        if (isFinal(error)) return this.#giveUp(explain(error));
        this.#set({ connection: 'broken', ...(error instanceof Refusal && { notice: error.message }) });
        await wait();
      }
    }
  }

  /** Says once why the chat cannot be loaded, and leaves nothing that seems to run. */
  #giveUp(reason: string): void {
    if (isBusy(this.#state)) this.#setLast(failExchange(this.#last, reason, true));
    const isTold = this.#state.exchanges.at(-1)?.turn.error === reason;
    this.#set({ connection: 'broken', wishes: {}, notice: isTold ? undefined : reason });
  }

  async #stopRun(): Promise<void> {
    const request = stopRun();
    this.#stopsOnTheirWay = Promise.allSettled([this.#stopsOnTheirWay, request]);
    await request;
    this.#tellOtherTabs();
  }

  #adopt(loaded: Exchange[]): void {
    const { exchanges: shown, wishes, stops, connection, notice } = this.#state;
    const merged = mergeExchanges(loaded, shown.at(-1));
    const unsent = shown.at(-1)?.isUnsent ? shown.at(-1) : this.#unsent;
    this.#unsent = merged.some(({ id }) => id === unsent?.id) ? undefined : unsent;
    const exchanges =
      this.#unsent && merged.at(-1)?.turn.status !== 'streaming' ? [...merged, this.#unsent] : merged;
    const last = exchanges.at(-1);
    const isForgotten = shown[0] && !shown[0].isUnsent && !exchanges.some(({ id }) => id === shown[0]!.id);
    const ended = loaded.filter(({ turn }) => turn.status === 'done' || turn.status === 'error');
    this.#set({
      exchanges,
      // A Stop that has done its work must not hit a retry in another tab.
      stops: stops.filter((stop) => !ended.some(({ id }) => id === stop)),
      wishes: wishes.id === last?.id ? wishes : {},
      connection: 'open',
      notice: isForgotten ? FORGOTTEN : connection === 'broken' ? undefined : notice,
    });
    if (last?.turn.pending && isBusy(this.#state) && !isStopping(this.#state))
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
