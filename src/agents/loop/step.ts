import type { Observable } from 'rxjs';
import { TextBuffer } from '../../common/text-buffer.js';
import { readsLabels, type StepOptions } from '../../core/options.js';
import { ReplyParser } from '../../core/reply-parser.js';
import { parseWith } from '../../operators/parse-react.js';
import type { ModelChunk, NativeCall, ProviderCallChunk } from '../../protocol/model.js';
import type { RunEvent } from '../../protocol/run.js';
import type { Listener, Settled, StepEvent } from '../../protocol/step.js';
import type { Call } from '../../tools/call.js';
import { toObservation } from '../../tools/results.js';
import { resolveName } from '../../tools/tool-name.js';
import type { RequestSettings } from '../apply-hooks.js';
import type { OutputReader } from '../output.js';
import type { Round } from '../record.js';
import { CallRedactor } from '../redaction/call-redactor.js';
import { RedactingParser } from '../redaction/redacting-parser.js';
import { rewriteReply } from '../redaction/rewrite-reply.js';
import { StepRedactor } from '../redaction/step-redactor.js';
import type { Run } from '../run.js';
import { describeLosses, describeMalformed } from './feedback.js';
import { writtenStep } from './labels.js';
import { wordingOf } from './prompts.js';
import { type RecordedCall, ReplyRecord } from './reply-record.js';
import { buildRequest, type StepRequest } from './request.js';

/** One request and its reply, read into a step and then into a round. */
export class ModelStep {
  /** Every call that the model began. */
  readonly calls: Call[] = [];
  readonly settings: RequestSettings;
  hasOutput = false;
  /** An input has passed the limit, so the reply is read no further. */
  isTooLong = false;
  readonly #run: Run;
  readonly #output: OutputReader | undefined;
  readonly #request: StepRequest;
  readonly #idPrefix: string;
  readonly #callRedactor: CallRedactor | undefined;
  readonly #record = new ReplyRecord();
  /** Text before any label. */
  readonly #text = new TextBuffer();
  #parser: ReplyParser | undefined;
  #settled: Settled | undefined;
  /** A tool with side effects that the reply called, and then answered without waiting for. */
  #overruled: string | undefined;
  #providerCalls = 0;

  constructor(run: Run, settings: RequestSettings, output: OutputReader | undefined) {
    this.#run = run;
    this.settings = settings;
    this.#output = output;
    this.#request = buildRequest(run, settings, output);
    this.#callRedactor = run.redactor && new CallRedactor(run.redactor, settings.tools);
    this.#idPrefix = `call_${run.state.iteration}_`;
  }

  /** The reply as the model wrote it, or with `redact` as it was read. */
  get written(): string {
    const { redactor, options } = this.#run;
    return redactor ? rewriteReply(this.round().reply, this.#parser!.step, options) : this.#record.written;
  }

  get isSettled(): boolean {
    return this.#settled !== undefined;
  }

  /** The answer, if the step has one that stands. */
  get answer(): string | null {
    return this.#overruled === undefined ? (this.#settled?.step.final_answer ?? null) : null;
  }

  events(onProviderCall: () => void): Observable<StepEvent> {
    const { options, redactor } = this.#run;
    const { model, tools } = this.settings;
    const { until = 'observation', nativeTools, acceptUnlabelled = nativeTools } = options;
    const stepOptions: StepOptions = {
      ...options,
      until,
      acceptUnlabelled,
      dialect: this.#request.dialect,
      idPrefix: this.#idPrefix,
      hasFinishTool: [...tools.keys()].some((name) => name.toLowerCase() === 'finish'),
      prefersNative: nativeTools && readsLabels(options),
      survivesCutCall: true,
      onOverruled: (written) => {
        const tool = tools.get(resolveName(tools, written, true));
        if (tool?.sideEffects) this.#overruled ??= tool.name;
      },
    };
    const parserFor = (listener: Listener): ReplyParser =>
      redactor
        ? new RedactingParser(
            new StepRedactor(listener, redactor, this.#output, this.#callRedactor),
            stepOptions,
          )
        : new ReplyParser(listener, stepOptions);
    return this.#run
      .request(model, this.#request.request, (chunk) => this.#noteChunk(chunk, onProviderCall))
      .pipe(parseWith((listener) => (this.#parser = parserFor(listener))));
  }

  note(event: StepEvent): void {
    this.hasOutput = true;
    if (event.type === 'textDelta') this.#text.append(event.text);
    else if (event.type === 'settled') this.#settled = event;
  }

  /** The end of a reply that is read no further, because an input has passed the limit. */
  cutShort(): Settled {
    const actions = this.#completeCalls().calls.map(({ id, written, input }) => ({
      id,
      action: written,
      input,
    }));
    const { action, input } = actions[0]!;
    const step = {
      thought: this.#parser!.step.thought,
      action,
      action_input: input,
      final_answer: null,
      is_final: false,
    };
    const message = wordingOf(this.#run.options).stoppedAtLimit;
    return {
      type: 'settled',
      step,
      actions,
      problems: [{ code: 'cut_short', offset: this.#record.written.length, message }],
    };
  }

  /** The step as far as it got. */
  round(): Round {
    const { options } = this.#run;
    const { thought = '', final_answer: answer = null } = this.#settled?.step ?? this.#parser?.step ?? {};
    const { calls, natives, sent } = this.#completeCalls();
    const isWritten = readsLabels(options) && sent.size === 0;
    const prose = isWritten && !calls.length ? writtenStep(thought, [], options) : thought;
    const reply = this.#record.message(answer ?? (prose || this.#text.text), natives, sent, () =>
      this.#request.signatures.before(),
    );
    if (isWritten && calls.length) reply.inLabels = true;

    const problems = this.#settled?.problems;
    if (this.#overruled)
      return { reply, calls, note: wordingOf(options).overruled(this.#overruled), isMistake: true };
    if (!problems || answer !== null) return { reply, calls };
    if (!calls.length) return { reply, calls, note: describeMalformed(problems, options), isMistake: true };
    return { reply, calls, ...describeLosses(problems, calls, sent.size > 0 || !readsLabels(options)) };
  }

  #noteChunk(chunk: string | ModelChunk, onProviderCall: () => void): void {
    // The record would send commentary back as it came, which is not redacted.
    if (this.#run.redactor && typeof chunk !== 'string' && chunk?.type === 'text' && chunk.commentary) return;
    this.#record.note(chunk);
    if (typeof chunk === 'string' || chunk?.type !== 'providerCall') return;
    onProviderCall();
    this.hasOutput = true;
    for (const event of eventsOf(chunk, `${this.#idPrefix}provider_${++this.#providerCalls}`))
      this.#run.emit(event);
  }

  /** The calls that are whole and not cancelled, and how each goes back to the model. */
  #completeCalls(): { calls: Call[]; natives: NativeCall[]; sent: Map<RecordedCall, NativeCall> } {
    const { options } = this.#run;
    const calls = this.calls.filter(({ status }) => status !== 'writing' && status !== 'cancelled');
    const answersSurplus = calls.length > 0 && options.maxActions !== 1;
    const sent = new Map<RecordedCall, NativeCall>();
    const byId = new Map(calls.map((call) => [call.id, call]));
    const byCall = new Map<Call, NativeCall>();

    for (const recorded of this.#record.calls.values()) {
      const { index, signature } = recorded;
      const name = recorded.name && (this.#callRedactor?.name(recorded.name) ?? recorded.name);
      const action = this.#parser?.actionOf(index);
      let call = action && byId.get(action.id);
      // A provider wants every call of its reply answered, those past the limit too.
      if (!action && name && answersSurplus) {
        const told = { text: wordingOf(options).surplus, error: 'rejected' } as const;
        const [id, { text }] = [`${this.#idPrefix}extra_${index}`, recorded.arguments];
        const input = this.#callRedactor?.input(recorded.name, text) ?? text;
        calls.push(
          (call = { id, action: name, written: name, input, status: 'failed', sideEffects: false, told }),
        );
      }
      if (!call) continue;
      const id = recorded.id ? { id: recorded.id } : { id: call.id, localId: true as const };
      const native = { ...id, name, arguments: call.input || '{}', ...(signature && { signature }) };
      sent.set(recorded, native);
      byCall.set(call, native);
    }
    const noInput = readsLabels(options) && sent.size === 0 ? '' : '{}';
    const natives = calls.map(
      (call): NativeCall =>
        byCall.get(call) ?? {
          id: call.id,
          name: call.written,
          arguments: call.input ?? noInput,
          localId: true,
        },
    );
    return { calls, natives, sent };
  }
}

/** A call that the provider has run itself shows as any other that has ended. */
function eventsOf({ name: action, input, result }: ProviderCallChunk, id: string): RunEvent[] {
  return [
    { type: 'actionStart', id, action, dynamic: true },
    { type: 'actionInputDelta', id, text: input },
    { type: 'actionReady', id, action, input },
    { type: 'toolStart', id, action, input, byProvider: true },
    { type: 'toolResult', id, action, observation: toObservation(result), result },
  ];
}
