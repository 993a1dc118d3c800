import { createStepParser } from '../core/parse-step.js';
import type { ParseOptions, Settled, StepEvent, StepParser } from '../protocol/step.js';
import { UNREAD_CALL } from '../protocol/step.js';

/** A part of the AI SDK's model stream, or of a whole result. */
export interface ModelPart {
  type: string;
  id?: string;
  delta?: string;
  text?: string;
  finishReason?: FinishReason;
  [field: string]: unknown;
}

export interface FinishReason {
  unified: string;
  raw?: string;
}

/** The SDK has no limit of its own, and a call past this one would be lost. */
const MAX_CALLS = 1024;
/** No JSON, so the SDK runs nothing and tells the model, whatever of the arguments had come. */
const MALFORMED_INPUT = 'The call was malformed or unfinished. Write it again.';
const DOUBTFUL_INPUT = 'The call looked like an example, and did not run. If you meant it, write it alone.';

/** Reads a model's text in a dialect, and writes what it holds as the AI SDK's stream parts. */
export class PartTranslator {
  readonly #send: (part: ModelPart) => void;
  readonly #parser: StepParser;
  readonly #prefix = crypto.randomUUID().slice(0, 8);
  #open: { kind: 'text' | 'reasoning'; id: string } | undefined;
  /** The calls that were whole before any cut. */
  readonly #ready = new Set<string>();
  #count = 0;
  #isCut = false;
  #hasCalled = false;
  #lostName = 'unknown';

  constructor(options: ParseOptions, send: (part: ModelPart) => void) {
    this.#send = send;
    this.#parser = createStepParser((event) => this.#note(event), { maxActions: MAX_CALLS, ...options });
  }

  push(text: string): void {
    this.#parser.push(text);
  }

  /** Ends the text, and gives the reason to report. With none, the stream broke. */
  end(reason: FinishReason | undefined): FinishReason | undefined {
    this.#isCut = !reason || ['length', 'content-filter', 'error'].includes(reason.unified);
    this.#parser.end();
    return this.#hasCalled && !this.#isCut ? { ...reason, unified: 'tool-calls' } : reason;
  }

  #note(event: StepEvent): void {
    if (event.type === 'actionInputDelta')
      return this.#send({ type: 'tool-input-delta', id: this.#prefix + event.id, delta: event.text });
    if (event.type === 'answerDelta') return this.#write('text', event.text);
    if (event.type === 'reasoningDelta') return this.#write('reasoning', event.text);
    if (event.type === 'answerCancelled') return;
    this.#close();
    if (event.type === 'settled') this.#sendCalls(event);
    if (!('action' in event)) return;
    const id = this.#prefix + event.id;
    this.#send(
      event.type === 'actionStart'
        ? { type: 'tool-input-start', id, toolName: event.action }
        : { type: 'tool-input-end', id },
    );
    // What only the end of the text makes a call, such as a draft in reasoning, is none if that end is a cut.
    if (event.type === 'actionReady' && !this.#isCut) this.#ready.add(event.id);
    if (event.type === 'actionCancelled') this.#lostName = event.action;
  }

  /** The SDK runs a call as soon as it hears of it, and until the end, later text can take a call back. */
  #sendCalls({ actions, problems }: Settled): void {
    for (const { id, action, input, doubtful } of actions)
      if (this.#ready.has(id)) this.#call(id, action, doubtful ? DOUBTFUL_INPUT : input!);
    if (!this.#isCut && problems.some(({ code }) => UNREAD_CALL.includes(code)))
      this.#call('malformed', this.#lostName, MALFORMED_INPUT);
  }

  #call(id: string, toolName: string, input: string): void {
    this.#hasCalled = true;
    this.#send({ type: 'tool-call', toolCallId: this.#prefix + id, toolName, input });
  }

  #write(kind: 'text' | 'reasoning', delta: string): void {
    if (this.#open?.kind !== kind) {
      this.#close();
      this.#open = { kind, id: `${this.#prefix}${kind}${++this.#count}` };
      this.#send({ type: `${kind}-start`, id: this.#open.id });
    }
    this.#send({ type: kind === 'text' ? 'text-delta' : 'reasoning-delta', id: this.#open.id, delta });
  }

  #close(): void {
    if (this.#open) this.#send({ type: `${this.#open.kind}-end`, id: this.#open.id });
    this.#open = undefined;
  }
}
