import type { RunEvent, RunStart } from '../../protocol/run.js';
import type { Instruments } from './instruments.js';

function secondsSince(start: number): number {
  return (performance.now() - start) / 1000;
}

/** The measurements of one run. A sub-agent's run has its own. */
export class RunMetrics {
  readonly #instruments: Instruments;
  readonly #agent: string;
  readonly #startedAt = performance.now();
  /** Undefined until a step begins, as when a resumed run starts the tools that were approved. */
  #requestedAt: number | undefined;
  #awaitsToken = false;
  #iterations = 0;

  constructor(instruments: Instruments, { agent, name = agent }: RunStart) {
    this.#instruments = instruments;
    this.#agent = name;
  }

  note(event: RunEvent): void {
    const { firstToken, toolStart, toolCalls, guesses, errors } = this.#instruments;
    const agent = this.#agent;
    if (event.type === 'stepStart') {
      this.#iterations = event.iteration;
      this.#awaitsToken = true;
    } else if (event.type === 'modelStart') {
      // The step's own request is the last before its first token. One for a summary can come earlier.
      if (this.#awaitsToken) this.#requestedAt = performance.now();
    } else if (event.type === 'toolStart' && !event.byProvider) {
      if (this.#requestedAt !== undefined) toolStart.record(secondsSince(this.#requestedAt), { agent });
      toolCalls.add(1, { tool: event.action });
    } else if (event.type === 'guessEnd') {
      guesses.record(event.ms / 1000, { tool: event.action, outcome: event.outcome });
    } else if (event.type === 'recovery') {
      errors.add(1, { kind: event.kind });
    } else if (this.#awaitsToken && /Delta$|^actionStart$/.test(event.type)) {
      this.#awaitsToken = false;
      if (this.#requestedAt !== undefined) firstToken.record(secondsSince(this.#requestedAt), { agent });
    }
  }

  end(outcome: string): void {
    const { iterations, duration, errors } = this.#instruments;
    const attributes = { agent: this.#agent, outcome };
    if (outcome === 'error') errors.add(1, { kind: 'model' });
    iterations.record(this.#iterations, attributes);
    duration.record(secondsSince(this.#startedAt), attributes);
  }
}
