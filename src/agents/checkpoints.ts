import { withLazy } from '../common/lazy.js';
import type { Message } from '../protocol/model.js';
import type { Checkpoint } from '../protocol/run.js';
import type { Call } from '../tools/call.js';
import { resultMessage, roundMessages } from './loop/round-messages.js';
import type { AgentOptions } from './options.js';
import type { Round, RunRecord } from './record.js';

type Change = Checkpoint['changes'][number];

/** The round that was open at the latest checkpoint. */
interface OpenRound {
  round: Round;
  places: Map<Call, number>;
  /** Every change to it so far, from which its state at any checkpoint can be rebuilt. */
  changes: Change[];
}

/** Makes a run's checkpoints, each at the cost of what has changed since the one before. */
export class Checkpoints {
  readonly #record: RunRecord;
  readonly #options: AgentOptions;
  /** The number of the record's messages that came before a pause. */
  readonly #start: number;
  /** The messages, closed and open, as the checkpoints so far have given them. */
  readonly #given: Message[] = [];
  readonly #changedCalls = new Set<Call>();
  #closed = 0;
  #open: OpenRound | undefined;

  constructor(record: RunRecord, options: AgentOptions, start: number) {
    this.#record = record;
    this.#options = options;
    this.#start = start;
  }

  noteChange(call: Call): void {
    this.#changedCalls.add(call);
  }

  /** `starting` is a side effect that begins once the checkpoint has been kept. */
  next(hasActed: boolean, starting?: Call): Checkpoint {
    const { messages } = this.#record;
    const from = this.#closed;
    const closed = (this.#closed = messages.length - this.#start);
    const final = messages.slice(this.#start + from).map((message, at) => ({ index: from + at, message }));
    const changes = [...final, ...this.#changesToRound(starting)].filter(
      ({ index, message }) =>
        !this.#given[index] || JSON.stringify(message) !== JSON.stringify(this.#given[index]),
    );
    for (const { index, message } of changes) this.#given[index] = message;

    const history = this.#open?.changes ?? [];
    const count = history.length;
    const open = (): Message[] => {
      const round: Message[] = [];
      for (const { index, message } of history.slice(0, count)) round[index - closed] = message;
      return round;
    };
    const checkpoint = withLazy({ changes, hasActed }, 'messages', () =>
      messages.slice(this.#start, this.#start + closed),
    );
    return withLazy(checkpoint, 'open', open);
  }

  #changesToRound(starting: Call | undefined): Change[] {
    const round = this.#record.loop.open;
    const calls = [...(starting ? this.#changedCalls.add(starting) : this.#changedCalls)];
    this.#changedCalls.clear();
    if (!round) {
      this.#open = undefined;
      return [];
    }
    let changes: Change[];
    if (round === this.#open?.round) {
      const places = calls.flatMap((call) => this.#open!.places.get(call) ?? []).toSorted((a, b) => a - b);
      changes = places.map((place) => ({
        index: this.#closed + 1 + place,
        message: resultMessage(round, place, this.#options, starting),
      }));
    } else {
      this.#open = { round, places: new Map(round.calls.map((call, place) => [call, place])), changes: [] };
      const messages = roundMessages(round, this.#options, starting);
      changes = messages.map((message, at) => ({ index: this.#closed + at, message }));
    }
    for (const change of changes) this.#open.changes.push(change);
    return changes;
  }
}
