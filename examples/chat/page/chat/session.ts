import type { Subscription } from 'rxjs';
import { type Message, readSSE, reduceConversation, type Turn } from 'stepstream';
import type { Decisions, RunEvent } from 'stepstream/agents';
import { load, saveOnLeaving } from '../storage.js';
import { type Address, type AgentName, cancel, explain, follow, type Post, post } from './api.js';
import { newTiming, reduceTiming, type Timing, type TurnEvent } from './timing.js';

const HISTORY_TURNS = 6;
const HISTORY_CHARACTERS = 4000;

/** A turn, and what the page knows of it besides. */
export interface Exchange extends Address {
  turn: Turn;
  timing: Timing;
  traceId: string;
  lastEventId?: string;
}

function newChatId(): string {
  return crypto.getRandomValues(new BigUint64Array(2)).join('-');
}

function historyOf(exchanges: Exchange[]): Message[] {
  return exchanges
    .filter(({ turn }) => turn.outcome === 'answered' && turn.answer)
    .slice(-HISTORY_TURNS)
    .flatMap(({ turn: { task, answer } }) => [
      { role: 'user', content: task!.slice(0, HISTORY_CHARACTERS) },
      { role: 'assistant', content: answer.slice(0, HISTORY_CHARACTERS) },
    ]);
}

/** The conversation and its connection, for `useSyncExternalStore`. After a reload it goes on from the last event. */
export class ChatSession {
  #exchanges = load<Exchange[]>('exchanges') ?? [];
  readonly #listeners = new Set<() => void>();
  #posted: Promise<unknown> = Promise.resolve();
  #reading: Subscription | undefined;

  constructor() {
    saveOnLeaving('exchanges', () => this.#exchanges);
    const last = this.#exchanges.at(-1);
    if (last?.turn.status === 'streaming') this.#read(follow(last, last.lastEventId));
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  readonly exchanges = (): Exchange[] => this.#exchanges;

  get #last(): Exchange {
    return this.#exchanges.at(-1)!;
  }

  send(message: string, agent: AgentName): void {
    const last = this.#exchanges.at(-1);
    if (last?.turn.status === 'streaming') return;
    // A run that was stopped or lost may hold its chat for a moment yet.
    const chatId = last?.turn.pending || last?.turn.outcome === 'answered' ? last.chatId : newChatId();
    const messages = [...historyOf(this.#exchanges), { role: 'user', content: message }];
    // The turn starts here, so that the message shows at once, and even if the server refuses it.
    const turns = reduceConversation(
      this.#exchanges.map(({ turn }) => turn),
      { type: 'runStart', agent: 'agent', task: message, traceId: '' },
    );
    const added = { agent, chatId, timing: newTiming(Date.now()), traceId: '' };
    this.#show(turns.map((turn, index) => ({ ...(this.#exchanges[index] ?? added), turn })));
    this.#post({ messages });
  }

  /** Sends the last message again, in the place of its turn. */
  retry(): void {
    const { turn, agent } = this.#last;
    this.#exchanges = this.#exchanges.slice(0, -1);
    this.send(turn.task!, agent);
  }

  decide(decisions: Decisions): void {
    const { turn, traceId } = this.#last;
    this.#take({ type: 'runStart', agent: 'agent', task: turn.task!, traceId, resumed: [] });
    this.#change({ lastEventId: undefined });
    this.#post({ traceId, decisions });
  }

  /** A run outlives its connection, so the server must be told, and not before it has the run. */
  stop(): void {
    const address = this.#last;
    this.#reading?.unsubscribe();
    this.#posted.then(() => cancel(address)).catch(console.error);
    this.#take({ type: 'abort' });
  }

  #post(body: Post): void {
    const response = post(this.#last, body);
    this.#posted = response.catch(() => {});
    this.#read(response);
  }

  #read(response: Promise<Response>): void {
    const fail = (message: string): void => {
      if (this.#last.turn.status === 'streaming') this.#take({ type: 'error', message });
    };
    this.#reading?.unsubscribe();
    this.#reading = readSSE<RunEvent>(response, {
      reconnect: () => follow(this.#last, this.#last.lastEventId),
      onEventId: (lastEventId) => this.#change({ lastEventId }),
    }).subscribe({
      next: (event) =>
        event.type === 'runStart' ? this.#change({ traceId: event.traceId }) : this.#take(event),
      error: (error: unknown) => fail(explain(error)),
      complete: () => fail('The server no longer has this reply.'),
    });
  }

  #take(event: TurnEvent): void {
    const { turn, timing } = this.#last;
    this.#change({
      turn: reduceConversation([turn], event)[0],
      timing: reduceTiming(timing, event, Date.now()),
    });
  }

  #change(fields: Partial<Exchange>): void {
    this.#show(this.#exchanges.with(-1, { ...this.#last, ...fields }));
  }

  #show(exchanges: Exchange[]): void {
    this.#exchanges = exchanges;
    for (const listener of this.#listeners) listener();
  }
}
