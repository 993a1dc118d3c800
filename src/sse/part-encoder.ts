import { redactKeys } from '../common/redact.js';
import type { AgentEvent, RunEnd } from '../protocol/run.js';
import type { PublicError } from './audience.js';
import type { Encoder } from './encoder.js';

export interface TextPart {
  id: string;
  kind: 'reasoning' | 'text';
}

export interface CallPart {
  id: string;
  name: string;
  /** The input so far, as the model wrote it. */
  input: string;
  isReady: boolean;
}

/** A protocol in which a message is made of parts, each of which is opened, filled and closed. */
export interface PartWriter {
  openStep(iteration: number): void;
  closeStep(iteration: number): void;
  openText(part: TextPart): void;
  text(part: TextPart, delta: string): void;
  closeText(part: TextPart): void;
  openCall(call: CallPart): void;
  callArguments(call: CallPart, json: string): void;
  callReady(call: CallPart): void;
  callResult(call: CallPart, output: string): void;
  callFailed(call: CallPart, message: string): void;
  /** An event that the protocol has no word for. */
  custom(event: AgentEvent): void;
  finish(end: RunEnd | undefined): void;
  fail(error: PublicError): void;
}

/** Maps events to parts, and closes every part that it opens. Only the answer is text; the rest is reasoning. */
export class PartEncoder implements Encoder {
  readonly #writer: PartWriter;
  /** Front ends keep ids for a whole chat, so they must differ between responses. */
  readonly #prefix = crypto.randomUUID();
  #parts = 0;
  #iteration: number | undefined;
  #text: (TextPart & { source: string }) | undefined;
  #call: CallPart | undefined;
  #wrapsInput = false;
  /** These protocols cannot take text back, so a trial's answer waits until it is accepted. */
  #isInTrial = false;
  #runEnd: RunEnd | undefined;

  constructor(writer: PartWriter) {
    this.#writer = writer;
  }

  event(event: AgentEvent): void {
    switch (event.type) {
      case 'reasoningDelta':
      case 'textDelta':
      case 'thoughtDelta':
      case 'planStepDelta':
      case 'reflectionDelta':
        return this.#write('reasoning', event);
      case 'answerDelta':
        return this.#isInTrial ? undefined : this.#write('text', event);
      case 'finalAnswer':
      case 'settled':
        return this.#closeText();
      case 'stepStart':
        this.#closeStep();
        return this.#writer.openStep((this.#iteration = event.iteration));
      case 'actionStart':
        return this.#openCall(event.action);
      case 'actionInputDelta':
        return this.#writeInput(event.text);
      case 'actionReady':
        return this.#readyCall();
      case 'toolResult':
        if (this.#call) this.#writer.callResult(this.#call, event.observation);
        return void (this.#call = undefined);
      case 'toolError':
        return this.#failCall(redactKeys(event.error.message));
      case 'actionCancelled':
        return this.#failCall('Cancelled: the model gave a final answer instead');
      case 'runEnd':
        return void (this.#runEnd = event);
      case 'runStart':
      case 'toolStart':
        return;
      case 'trialStart':
        this.#isInTrial = true;
        break;
      case 'trialEnd':
        if (event.accepted && event.answer) this.#write('text', { type: event.type, text: event.answer });
    }
    this.#writer.custom(event);
  }

  end(error?: PublicError): void {
    // In a step with no `runTools`, a call that is ready and has no result is the client's to run.
    if (error || this.#runEnd || !this.#call?.isReady) this.#failCall('The reply ended before the tool did');
    this.#closeStep();
    if (error) this.#writer.fail(error);
    else this.#writer.finish(this.#runEnd);
  }

  #newId(): string {
    return `${this.#prefix}-${++this.#parts}`;
  }

  #write(kind: TextPart['kind'], { type: source, text }: { type: string; text: string }): void {
    if (this.#text?.source !== source) {
      this.#closeText();
      this.#text = { id: this.#newId(), kind, source };
      this.#writer.openText(this.#text);
    }
    this.#writer.text(this.#text, text);
  }

  #closeText(): void {
    if (this.#text) this.#writer.closeText(this.#text);
    this.#text = undefined;
  }

  #closeStep(): void {
    this.#closeText();
    if (this.#iteration !== undefined) this.#writer.closeStep(this.#iteration);
    this.#iteration = undefined;
  }

  #openCall(name: string): void {
    this.#closeText();
    this.#writer.openCall((this.#call = { id: this.#newId(), name, input: '', isReady: false }));
  }

  /** Front ends expect a JSON object, so a text input streams as `{"input": …}`. */
  #writeInput(text: string): void {
    const call = this.#call;
    if (!call) return;
    if (!call.input) this.#wrapsInput = !text.startsWith('{');
    const json = this.#wrapsInput
      ? `${call.input ? '' : '{"input":"'}${JSON.stringify(text).slice(1, -1)}`
      : text;
    call.input += text;
    this.#writer.callArguments(call, json);
  }

  #readyCall(): void {
    const call = this.#call;
    if (!call) return;
    if (!call.input || this.#wrapsInput) this.#writer.callArguments(call, call.input ? '"}' : '{}');
    call.isReady = true;
    this.#writer.callReady(call);
  }

  #failCall(message: string): void {
    if (this.#call) this.#writer.callFailed(this.#call, message);
    this.#call = undefined;
  }
}
