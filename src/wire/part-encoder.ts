import { TextBuffer } from '../common/text-buffer.js';
import { type CallEvent, CallTracker } from '../protocol/calls.js';
import type { Usage } from '../protocol/model.js';
import type { RunEnd, RunEvent } from '../protocol/run.js';
import type { Encoder } from './encoder.js';
import type { PublicError } from './public-errors.js';

export interface TextPart {
  id: string;
  kind: 'reasoning' | 'text';
}

export interface CallPart {
  id: string;
  name: string;
  /** The input as the model wrote it: whole once it is ready. */
  input: TextBuffer;
  /** Front ends expect a JSON object, so a text input streams as `{"input": …}`. */
  isWrapped: boolean;
  isReady: boolean;
  /** The user has refused it. */
  isDenied: boolean;
}

/** How a stream ended. The words beyond `end` are for `createAgent`'s runs and for steps of several actions. */
export interface Closing {
  end: RunEnd | undefined;
  isChat: boolean;
  usage: Usage | undefined;
  /** The calls that are still open: awaiting approval, the client's to run, or waiting behind those. */
  toApprove: CallPart[];
  forClient: CallPart[];
  held: CallPart[];
}

/** A call's id on the wire. A run's trace id outlives a pause, so both responses agree on it. */
export function callPartId(traceId: string, id: string): string {
  return `${traceId}-${id}`;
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
  custom(event: RunEvent): void;
  /** Comes before the last step is closed. */
  leaveCalls(closing: Closing): void;
  finish(closing: Closing): void;
  fail(error: PublicError, closing: Closing): void;
}

/** Maps events to parts, and closes every part that it opens. Only the answer is text; the rest is reasoning. */
export class PartEncoder implements Encoder {
  readonly #writer: PartWriter;
  /** Front ends keep ids for a whole chat, so they must differ between responses. */
  readonly #prefix = crypto.randomUUID();
  #parts = 0;
  #iteration: number | undefined;
  #text: (TextPart & { source: string }) | undefined;
  #traceId: string | undefined;
  readonly #calls = new CallTracker((call) => this.#newCall(call));
  #hasIds = false;
  #isChat = false;
  /** These protocols cannot take text back, so a trial's answer waits until it is accepted. */
  #isInTrial = false;
  #runEnd: Closing['end'];

  constructor(writer: PartWriter) {
    this.#writer = writer;
  }

  event(event: RunEvent): void {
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
      case 'runEnd':
        return void (this.#runEnd = event);
      case 'runStart':
        return this.#start(event);
      case 'actionStart':
      case 'actionInputDelta':
      case 'actionReady':
      case 'toolStart':
      case 'toolResult':
      case 'toolError':
      case 'actionCancelled':
        return this.#noteCall(event);
      case 'trialStart':
        this.#isInTrial = true;
        break;
      case 'trialEnd':
        if (event.accepted && event.answer) this.#write('text', { type: event.type, text: event.answer });
    }
    this.#writer.custom(event);
  }

  end(error?: PublicError, usage = this.#runEnd?.state.usage): void {
    const end = this.#runEnd;
    const closing: Closing = { end, isChat: this.#isChat, usage, toApprove: [], forClient: [], held: [] };
    const pending = end?.pending ?? [];
    for (const call of this.#calls) {
      const asked = pending.find(({ id }) => callPartId(this.#traceId!, id) === call.id);
      if (asked) (asked.runsOnClient ? closing.forClient : closing.toApprove).push(call);
      else if (pending.length) closing.held.push(call);
      else if (error || end || !call.isReady)
        this.#writer.callFailed(call, 'The reply ended before the tool did');
      // In a step with no `runTools`, a call that is ready and has no result is the client's to run.
      else if (this.#hasIds) closing.forClient.push(call);
    }
    this.#writer.leaveCalls(closing);
    this.#closeStep();
    if (error) this.#writer.fail(error, closing);
    else this.#writer.finish(closing);
  }

  #start(event: Extract<RunEvent, { type: 'runStart' }>): void {
    this.#isChat = true;
    this.#traceId = event.traceId;
    // The response that paused has announced these.
    for (const { approved, ...call } of event.resumed ?? []) {
      Object.assign(this.#calls.follow({ type: 'actionReady', ...call })!, {
        isReady: true,
        isDenied: approved === false,
      });
    }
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

  #newCall({ id, action }: { id?: string; action: string }): CallPart {
    this.#hasIds = id !== undefined;
    const partId = id && this.#traceId ? callPartId(this.#traceId, id) : this.#newId();
    return {
      id: partId,
      name: action,
      input: new TextBuffer(),
      isWrapped: false,
      isReady: false,
      isDenied: false,
    };
  }

  #noteCall(event: CallEvent): void {
    const writer = this.#writer;
    const call = this.#calls.follow(event);
    if (!call) return;
    switch (event.type) {
      case 'actionStart':
        this.#closeText();
        return writer.openCall(call);
      case 'actionInputDelta':
        return this.#writeInput(call, event.text);
      case 'actionReady':
        if (call.input.isEmpty || call.isWrapped) writer.callArguments(call, call.isWrapped ? '"}' : '{}');
        call.isReady = true;
        return writer.callReady(call);
      case 'toolResult':
        return writer.callResult(call, event.observation);
      case 'toolError':
        return writer.callFailed(call, event.error.message);
      case 'actionCancelled':
        return writer.callFailed(call, 'Cancelled: the rest of the reply did not bear this call out');
    }
  }

  #writeInput(call: CallPart, text: string): void {
    const isFirst = call.input.isEmpty;
    if (isFirst) call.isWrapped = !text.startsWith('{');
    call.input.append(text);
    const wrapped = call.isWrapped && `${isFirst ? '{"input":"' : ''}${JSON.stringify(text).slice(1, -1)}`;
    this.#writer.callArguments(call, wrapped || text);
  }
}
