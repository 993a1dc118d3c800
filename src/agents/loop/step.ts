import { identity, type Observable, tap } from 'rxjs';
import { TextBuffer } from '../../common/text-buffer.js';
import { maxActionsOf, readsLabels, type StepOptions } from '../../core/options.js';
import { ReplyParser } from '../../core/reply-parser.js';
import { parseWith } from '../../operators/parse-react.js';
import type { NativeCall } from '../../protocol/model.js';
import type { ToolEvent } from '../../protocol/run.js';
import type { StepEvent } from '../../protocol/step.js';
import { listTools } from '../../tools/lookup.js';
import type { Run } from '../run.js';
import type { CallLog } from './call-log.js';
import { describeLosses, describeMalformed, wordingOf } from './feedback.js';
import { type RecordedCall, ReplyRecord } from './reply-record.js';
import type { StepRequest } from './request.js';
import type { Round, RoundCall } from './state.js';
import { writtenStep } from './transcript.js';
import { unlabelledAsAnswer } from './unlabelled-answer.js';

type Settled = Extract<StepEvent, { type: 'settled' }>;

/** One request and its reply, read into a step and then into a round. */
export class ModelStep {
  settled: Settled | undefined;
  readonly #run: Run;
  readonly #request: StepRequest;
  readonly #log: CallLog;
  readonly #record = new ReplyRecord();
  /** Text before any label. */
  readonly #text = new TextBuffer();
  #parser: ReplyParser | undefined;

  constructor(run: Run, request: StepRequest, log: CallLog) {
    this.#run = run;
    this.#request = request;
    this.#log = log;
  }

  get written(): string {
    return this.#record.written.text;
  }

  events(): Observable<StepEvent> {
    const { options, state } = this.#run;
    const { model, until = 'observation', nativeTools, acceptUnlabelled = nativeTools } = options;
    const { request, dialect } = this.#request;
    const hasLabels = readsLabels(options);
    const stepOptions: StepOptions = {
      ...options,
      until,
      dialect,
      idPrefix: `call_${state.iteration}_`,
      hasFinishTool: listTools(options.tools ?? {}).some(([name]) => name?.toLowerCase() === 'finish'),
      prefersNative: nativeTools && hasLabels,
    };
    return this.#run.request(model, request).pipe(
      tap((chunk) => this.#record.note(chunk)),
      parseWith((listener) => (this.#parser = new ReplyParser(listener, stepOptions))),
      acceptUnlabelled && hasLabels ? unlabelledAsAnswer() : identity,
    );
  }

  note(event: StepEvent | ToolEvent): void {
    if (event.type === 'textDelta') this.#text.append(event.text);
    else if (event.type === 'settled') this.settled = event;
  }

  /** The step as far as it got. */
  round(): Round {
    const { options } = this.#run;
    const step = this.settled?.step ?? this.#parser?.step;
    const { thought = '', final_answer: answer = null } = step ?? {};
    const { calls, sent } = this.#calls();
    const natives = calls.flatMap(({ native }) => native ?? []);
    const written = this.#log.standing.map(({ call, written: action }) => ({ ...call, action }));
    const isPlain = natives.length > 0 || !readsLabels(options);
    const content =
      answer ??
      (isPlain ? thought || this.#text.text : writtenStep(thought, this.#text.text, written, options));
    const reply = this.#record.message(content, natives, sent, this.#request.basis);

    const { problems, actions } = this.settled ?? {};
    if (!problems || answer !== null) return { reply, calls };
    if (!calls.length) return { reply, calls, note: describeMalformed(problems, options), isMistake: true };
    return { reply, calls, ...(actions && describeLosses(problems, calls)) };
  }

  /** The round's calls. If any was native, or there are no labels to write them in, all go back as native calls. */
  #calls(): { calls: RoundCall[]; sent: Map<RecordedCall, NativeCall> } {
    const { options, state } = this.#run;
    const { standing } = this.#log;
    const calls = standing.map(({ call }) => call);
    const sent = new Map<RecordedCall, NativeCall>();
    const prefix = `call_${state.iteration}_`;

    for (const recorded of this.#record.calls.values()) {
      const action = this.#parser?.actionOf(recorded.index);
      let call = action && calls.findLast(({ id }) => id === action.id);
      // A provider wants every call of its reply answered, those past the limit too.
      if (!action && recorded.name && standing.length && maxActionsOf(options) > 1) {
        const result = { text: wordingOf(options).surplus, error: 'rejected' } as const;
        calls.push((call = { action: recorded.name, input: recorded.arguments.text, result }));
      }
      if (!call) continue;
      const { id = call.id ?? prefix + (action ? 1 : `extra_${recorded.index}`), name, signature } = recorded;
      sent.set(
        recorded,
        (call.native = {
          id,
          name,
          arguments: call.input || '{}',
          ...(signature && { signature }),
          ...(!recorded.id && { localId: true }),
        }),
      );
    }
    if (sent.size || !readsLabels(options)) {
      for (const { call, written } of standing) {
        call.native ??= {
          id: call.id ?? `${prefix}1`,
          name: written,
          arguments: call.input ?? '{}',
          localId: true,
        };
      }
    }
    return { calls, sent };
  }
}
