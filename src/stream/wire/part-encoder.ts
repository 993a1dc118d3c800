import { TextBuffer } from '../../common/text-buffer.js';
import type { Usage } from '../../protocol/model.js';
import type { RunEnd, RunStart } from '../../protocol/run.js';
import { MAY_HAVE_RUN } from '../client/conversation.js';
import type { Encoder, ClientError, ClientEvent } from './client-events.js';

export interface TextPart {
  id: string;
  kind: 'reasoning' | 'text';
}

export interface CallPart {
  id: string;
  name: string;
  /** Its tool is not one of those that the program gave the agent. */
  isDynamic: boolean;
  /** The input as the model wrote it: whole once it is ready. */
  input: TextBuffer;
  /** The JSON that a sloppy input was read as. */
  repaired?: string;
  /** Front ends expect a JSON object, so a text input streams as `{"input": …}`. */
  isWrapped?: boolean;
  isReady?: boolean;
  /** The user has refused it. */
  isDenied?: boolean;
  /** Undefined until it starts. Then, whether it changes things. */
  hasEffects?: boolean;
  /** It may have started before a pause, in another stream. */
  isResumed?: boolean;
}

/** How a stream ended, or a run in it paused. */
export interface StreamEnd {
  end: RunEnd | undefined;
  /** Undefined outside a run. */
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
  source(id: string, source: { url: string; title: string | undefined }): void;
  openCall(call: CallPart): void;
  callArguments(call: CallPart, json: string): void;
  callReady(call: CallPart): void;
  callStarted(call: CallPart): void;
  callProgress(call: CallPart, data: unknown): void;
  callResult(call: CallPart, result: unknown): void;
  callFailed(call: CallPart, message: string): void;
  /** An event that the protocol has no type for. */
  custom(type: string, fields: object): void;
  /** Comes before the last step is closed. */
  settleOpenCalls(streamEnd: StreamEnd): void;
  finish(streamEnd: StreamEnd): void;
  fail(failure: ClientError, streamEnd: StreamEnd): void;
}

type CallEvent = Extract<
  ClientEvent,
  { id: string; type: `action${string}` | `tool${string}` | 'inputRepaired' }
>;

const NOT_FINISHED = 'The reply ended before the tool did';
const NOT_RUN = 'Not run: the reply ended before the tool started';

/**
 * Maps events to parts, and closes every part that it opens. Only the answer is text; the rest is reasoning. A
 * sub-agent's events have a `path`, which is the id of each call that they are inside, with a slash after it.
 */
export class PartEncoder implements Encoder {
  readonly #writer: PartWriter;
  readonly #prefix: string;
  #parts = 0;
  #iteration: number | undefined;
  /** By path: the text that is open. */
  readonly #texts = new Map<string, TextPart & { source: string }>();
  /** By path and id: the calls that are open. */
  readonly #calls = new Map<string, CallPart>();
  #traceId: string | undefined;
  /** These protocols cannot take text back, so a trial's answer waits until it is accepted. */
  #hasTrials = false;
  #isAnswered = false;
  #runEnd: RunEnd | undefined;

  /** Front ends keep ids for a whole chat, so `prefix` must differ between replies. */
  constructor(writer: PartWriter, prefix: string = crypto.randomUUID()) {
    this.#writer = writer;
    this.#prefix = prefix;
  }

  write(event: ClientEvent, path = ''): void {
    switch (event.type) {
      case 'answerDelta':
        if (path) return this.#writeText('reasoning', event, path);
        return this.#hasTrials ? undefined : this.#writeText('text', event, path);
      case 'reasoningDelta':
      case 'textDelta':
      case 'thoughtDelta':
      case 'planStepDelta':
      case 'reflectionDelta':
        return this.#writeText('reasoning', event, path);
      case 'finalAnswer':
        this.#isAnswered ||= !path;
        return this.#closeText(path);
      case 'answerCancelled':
        // Prose that led up to a call can stay. Only a whole answer needs taking back.
        if (!path && this.#isAnswered && !this.#hasTrials) this.#writer.custom(event.type, {});
        return this.#closeText(path);
      case 'settled':
        return this.#closeText(path);
      case 'source':
        return this.#writer.source(this.#newId(), { url: event.url, title: event.title });
      case 'stepStart':
        if (path) return;
        this.#closeStep();
        this.#isAnswered = false;
        return this.#writer.openStep((this.#iteration = event.iteration));
      case 'runStart':
        return path ? undefined : this.#start(event);
      case 'runEnd':
        if (!path) this.#noteEnd(event);
        return this.#closeText(path);
      case 'childEvent':
        return this.write(event.event, `${path}${event.id}/`);
      case 'actionStart':
      case 'actionInputDelta':
      case 'actionReady':
      case 'inputRepaired':
      case 'toolStart':
      case 'toolProgress':
      case 'toolResult':
      case 'toolError':
      case 'actionCancelled':
        return this.#noteCall(event, path);
      case 'error':
        return this.#writer.fail(event, this.#leave(event));
      case 'trialEnd':
        if (!path && event.accepted && event.answer)
          this.#writeText('text', { type: event.type, text: event.answer }, path);
    }
    this.#writeCustom(event, path);
  }

  skipPause(approved: string[]): void {
    if (!this.#runEnd) return;
    this.#leave(undefined, approved);
    this.#runEnd = undefined;
  }

  end(): void {
    this.#writer.finish(this.#leave());
  }

  #start({ agent, traceId, resumed = [] }: RunStart): void {
    this.skipPause(resumed.flatMap(({ id, approved }) => (approved ? id : [])));
    this.#traceId = traceId;
    this.#hasTrials = agent === 'reflexion';
    // The response that paused has announced these.
    for (const { id, action, input, approved } of resumed) {
      const call =
        this.#calls.get(id) ?? Object.assign(this.#newCall(id, action, false), { isResumed: true });
      if (!call.isReady) call.input.append(input ?? '');
      Object.assign(call, { isReady: true, isDenied: approved === false });
    }
  }

  #noteEnd(end: RunEnd): void {
    this.#runEnd = end;
    for (const { id, action, runsOnClient } of end.pending ?? []) {
      const call = this.#calls.get(id);
      if (call) Object.assign(call, { name: action }, runsOnClient && { hasEffects: true });
    }
  }

  /** Given the calls that were `approved`, the pause is past. A client is not asked about those, nor to run a call again. */
  #leave(failure?: ClientError, approved?: string[]): StreamEnd {
    const end = this.#runEnd;
    const usage = this.#traceId === undefined ? undefined : (failure?.usage ?? end?.state.usage);
    const streamEnd: StreamEnd = { end, usage, toApprove: [], forClient: [], held: [] };
    const pending = (!failure && end?.pending) || [];
    for (const [key, call] of this.#calls) {
      const asked = pending.find(({ id }) => id === key);
      if (approved?.includes(key)) continue;
      if (asked && !asked.runsOnClient) streamEnd.toApprove.push(call);
      else if (asked && !approved) streamEnd.forClient.push(call);
      else if (pending.length) streamEnd.held.push(call);
      else if (failure || end || !call.isReady) this.#abandon(key, call, failure !== undefined && !end);
      // In a step with no `runTools`, a call that is ready and has no result is the client's to run.
      else streamEnd.forClient.push(call);
    }
    this.#writer.settleOpenCalls(streamEnd);
    this.#closeStep();
    return streamEnd;
  }

  /** If the run `isLost`, a call that was ready may have started unseen. */
  #abandon(key: string, call: CallPart, isLost = false): void {
    const mayHaveRun = call.hasEffects ?? (isLost && call.isReady && !call.isDenied);
    this.#calls.delete(key);
    const mayHaveStarted = call.hasEffects !== undefined || call.isResumed;
    this.#writer.callFailed(call, mayHaveRun ? MAY_HAVE_RUN : mayHaveStarted ? NOT_FINISHED : NOT_RUN);
  }

  #newId(): string {
    return `${this.#prefix}-${++this.#parts}`;
  }

  #writeCustom({ type, at: _at, ...fields }: ClientEvent, path: string): void {
    if (path) this.#writer.custom('childEvent', { id: path.slice(0, -1), event: { type, ...fields } });
    else this.#writer.custom(type, fields);
  }

  #writeText(
    kind: TextPart['kind'],
    { type: source, text }: { type: string; text: string },
    path: string,
  ): void {
    let part = this.#texts.get(path);
    if (part?.source !== source) {
      this.#closeText(path);
      this.#texts.set(path, (part = { id: this.#newId(), kind, source }));
      this.#writer.openText(part);
    }
    this.#writer.text(part, text);
  }

  #closeText(path: string): void {
    const part = this.#texts.get(path);
    if (part) this.#writer.closeText(part);
    this.#texts.delete(path);
  }

  #closeStep(): void {
    for (const path of this.#texts.keys()) this.#closeText(path);
    if (this.#iteration !== undefined) this.#writer.closeStep(this.#iteration);
    this.#iteration = undefined;
  }

  #newCall(key: string, name: string, isDynamic: boolean): CallPart {
    const id = this.#traceId ? callPartId(this.#traceId, key) : this.#newId();
    const call = { id, name, isDynamic, input: new TextBuffer() };
    this.#calls.set(key, call);
    return call;
  }

  #noteCall(event: CallEvent, path: string): void {
    const writer = this.#writer;
    const key = path + event.id;
    if (event.type === 'actionStart') {
      this.#closeText(path);
      return writer.openCall(this.#newCall(key, event.action, event.dynamic ?? path !== ''));
    }
    const call = this.#calls.get(key);
    if (!call) return;
    switch (event.type) {
      case 'actionInputDelta':
        return this.#writeInput(call, event.text);
      case 'actionReady':
        if (call.input.isEmpty || call.isWrapped) writer.callArguments(call, call.isWrapped ? '"}' : '{}');
        call.isReady = true;
        return writer.callReady(call);
      case 'inputRepaired':
        call.repaired = event.repaired;
        return this.#writeCustom(event, path);
      case 'toolStart':
        Object.assign(call, { name: event.action, hasEffects: event.sideEffects === true });
        return writer.callStarted(call);
      case 'toolProgress':
        return writer.callProgress(call, event.data);
    }
    this.#calls.delete(key);
    this.#closeText(`${key}/`);
    for (const [inner, left] of this.#calls) if (inner.startsWith(`${key}/`)) this.#abandon(inner, left);
    if (event.type === 'toolResult') writer.callResult(call, event.result);
    else if (event.type === 'actionCancelled')
      writer.callFailed(call, 'Cancelled: the rest of the reply did not bear this call out');
    else writer.callFailed(call, event.error.message + (event.resultUnknown ? `. ${MAY_HAVE_RUN}` : ''));
  }

  #writeInput(call: CallPart, text: string): void {
    const isFirst = call.input.isEmpty;
    if (isFirst) call.isWrapped = !text.startsWith('{');
    call.input.append(text);
    const wrapped = call.isWrapped && `${isFirst ? '{"input":"' : ''}${JSON.stringify(text).slice(1, -1)}`;
    this.#writer.callArguments(call, wrapped || text);
  }
}
