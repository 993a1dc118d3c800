import { defer, type Observable } from 'rxjs';
import { callSafely } from '../common/callbacks.js';
import { hasCode, type StepstreamError } from '../common/errors.js';
import { logWarning } from '../protocol/calls.js';
import type { Message, Usage } from '../protocol/model.js';
import type { Checkpoint, RunEnd, RunEvent } from '../protocol/run.js';
import type { DefinedTool } from '../protocol/tool.js';
import { addUsage, ZERO_USAGE } from '../protocol/usage.js';
import { encoderFor, reportError } from '../stream/wire/frames.js';
import type { Encoder, ClientEvent } from '../stream/wire/client-events.js';
import { callPartId } from '../stream/wire/part-encoder.js';
import type { PostedTool } from '../stream/wire/post.js';
import { Sanitizer } from '../stream/wire/sanitizer.js';
import type { AcceptedRun } from './accept-post.js';
import type { FinishedRun, Settings } from './options.js';
import { writePause } from './pause.js';
import type { RunEnding, Entry } from './record/entries.js';
import { ReplyEvents } from './record/reply-events.js';
import { shortMessage, shortEvent } from './record/shorten.js';
import { visibleEvents } from './record/visible-events.js';
import { conversationOf, type RecordedTurn } from './record/turns.js';
import { RunWriter } from './run-writer.js';
import type { StoredPause } from './store.js';

type Changes = Pick<Checkpoint, 'changes' | 'hasActed'>;

/** The client checks the arguments itself. Its patterns are not run here, where a slow one would stall the server. */
function clientsTool(posted: PostedTool): DefinedTool {
  const schema = {
    '~standard': { version: 1, vendor: 'stepstream', validate: (value: unknown) => ({ value }) },
  } as const;
  return { ...posted, schema, execute() {}, sideEffects: true, runsOnClient: true, dynamic: true };
}

/** Runs the agent to its end, whether or not anyone reads it. It stores the frames, and writes each step to the record. */
export class HostedRun {
  /** In a resumed run: the length of the frames that only a replay needs. Otherwise, of those that open any stream. */
  readonly recapLength: number;
  /** It resolves once the record has the run's end. */
  readonly recorded: Promise<unknown>;
  readonly #settings: Settings;
  readonly #accepted: AcceptedRun;
  readonly #turn: RecordedTurn;
  readonly #input: Message[];
  /** The number of the turn's messages that came before this run's. */
  readonly #messagesBefore: number;
  readonly #events = new ReplyEvents();
  /** A run that only ends a pause for a new message has none. It leaves the stream and the lease to that message's run. */
  readonly #frames: RunWriter | undefined;
  /** In such a run: the calls that are still to end, and what stops it then. */
  readonly #awaited: Set<string> | undefined;
  readonly #stop = new AbortController();
  readonly #sanitizer: Sanitizer;
  readonly #encoder: Encoder;
  #traceId = '';
  #end: RunEnd | undefined;
  /** The client is not shown the run's end until the record has it. */
  #lastEvents: ClientEvent[] = [];
  #fault: { error: unknown } | undefined;

  constructor(settings: Settings, accepted: AcceptedRun) {
    const { lease, record, post, resumes } = accepted;
    const turn = (this.#turn = record.turns.at(-1)!);
    this.#awaited = resumes?.until && new Set(resumes.until);
    const frames = (this.#frames = this.#awaited ? undefined : new RunWriter(settings, lease));
    this.#settings = settings;
    this.#accepted = accepted;
    this.#input = resumes ? [] : conversationOf(record.turns);
    this.#messagesBefore = turn.pause?.after ?? turn.messages.length;
    this.#sanitizer = new Sanitizer(settings);
    const frameOptions = { protocol: settings.protocol, ...post.ids, messageId: turn.replyId };
    this.#encoder = encoderFor(frameOptions, frames?.writer.send ?? (() => {}));
    if (resumes) {
      for (const event of visibleEvents(turn, settings.withhold)) this.#encoder.write(event);
      this.#encoder.skipPause(Object.keys(resumes.decisions).filter((id) => resumes.decisions[id] === true));
    }
    this.recapLength = frames?.position() ?? 0;
    const recorded = defer(() => this.#start())
      .forEach((event) => this.#send(event))
      .catch((error: unknown) => this.#fail(error))
      .then(() => this.#recordEnd());
    const ended = recorded.then((pause) => this.#finish(pause)).catch((error: unknown) => lease.lose(error));
    this.recorded = recorded.catch(() => {});
    settings.activeRuns.add(ended);
    callSafely(
      () => settings.waitUntil?.(ended),
      (error) => reportError(settings, error),
    );
  }

  /** The model's last reply passed `maxLength`. */
  get #isTooLong(): boolean {
    return hasCode(this.#fault?.error, 'too_long');
  }

  #start(): Observable<RunEvent> {
    const { agent } = this.#settings;
    const { lease, chat, context, tools, resumes } = this.#accepted;
    const options = {
      signal: this.#awaited ? AbortSignal.any([lease.signal, this.#stop.signal]) : lease.signal,
      context,
      scope: chat.owner,
      conversationId: chat.chatId,
      tools: tools.map(clientsTool),
      checkpoint: (checkpoint: Checkpoint) => this.#record(checkpoint),
    };
    return resumes
      ? agent.resume(resumes.pause.snapshot, resumes.decisions, options)
      : agent.run(this.#input, options);
  }

  #record({ changes, hasActed }: Changes, end?: RunEnding): Promise<void> {
    const { record, lease } = this.#accepted;
    const events = this.#events.take();
    const entry: Entry = {
      type: 'step',
      run: lease.key.run,
      changes: changes.map(({ index, message }) => ({ index: this.#messagesBefore + index, message })),
      pieces: this.#isTooLong ? events.map(shortEvent) : events,
      hasActed: hasActed || this.#turn.hasActed,
      end,
    };
    return record.add(entry, lease.whileHeld(this.#settings.retryHistoryWithinLease));
  }

  /** If `messages` do not close the step in progress, it stays as the last checkpoint gave it. */
  #lastChanges(messages: Message[]): Changes {
    const recorded = this.#turn.messages.slice(this.#messagesBefore);
    const changes = messages
      .map((message, index) => ({ index, message }))
      .filter(
        ({ index, message }) =>
          !recorded[index] || JSON.stringify(message) !== JSON.stringify(recorded[index]),
      );
    for (const change of changes)
      if (this.#isTooLong && change.message.role === 'assistant')
        change.message = shortMessage(change.message);
    return { changes, hasActed: false };
  }

  #send(event: RunEvent): void {
    const sent = this.#sanitizer.sanitize(event);
    if (event.type === 'runEnd') {
      this.#end = event;
      this.#lastEvents = [sent!];
      return;
    }
    if (event.type === 'runStart') this.#traceId = event.traceId;
    // No client is sent a warning, so it is logged.
    logWarning(event);
    if (sent) {
      this.#addReasons(sent);
      this.#events.add(sent);
      this.#encoder.write(sent);
    }
    if (this.#awaited) this.#stopIfDone(event, this.#awaited);
  }

  /** No call that was not decided on may start, and no model be asked. */
  #stopIfDone(event: RunEvent, awaited: Set<string>, path = ''): void {
    if (event.type === 'childEvent') return this.#stopIfDone(event.event, awaited, `${path}${event.id}/`);
    if (event.type === 'toolResult' || event.type === 'toolError') awaited.delete(path + event.id);
    if (!awaited.size || (event.type === 'stepStart' && !path)) this.#stop.abort();
  }

  /** A loaded chat shows what the user said with each decision. */
  #addReasons(event: ClientEvent): void {
    if (event.type !== 'runStart' || !event.resumed) return;
    event.resumed = event.resumed.map((call) => {
      const reason = this.#accepted.post.reasonFor?.(callPartId(event.traceId, call.id));
      return typeof reason === 'string' ? { ...call, reason } : call;
    });
  }

  #fail(error: unknown): void {
    if (this.#fault) return;
    this.#fault = { error };
    this.#lastEvents = this.#sanitizer.fail(error);
    if (error !== this.#accepted.lease.fault) reportError(this.#settings, error);
  }

  /** What the run had done and used when it ended or failed. */
  get #result(): Partial<Pick<RunEnd, 'state' | 'messages'>> {
    return this.#end ?? (Object(this.#fault?.error) as Partial<StepstreamError>);
  }

  /** Gives the pause that the store is to keep. */
  async #recordEnd(): Promise<StoredPause | undefined> {
    const { lease, resumes } = this.#accepted;
    if (lease.fault) this.#fail(lease.fault);
    const { messages = [] } = this.#result;
    const pause = this.#pause();
    const ending: RunEnding = hasCode(this.#fault?.error, 'context_full') ? { refused: 'length' } : {};
    for (const event of this.#lastEvents) this.#events.add(event);
    try {
      if (pause)
        await this.#record(this.#end!.checkpoint!, { pausedAfter: this.#messagesBefore + messages.length });
      else await this.#record(this.#lastChanges(messages), ending);
      return pause;
    } catch (error) {
      this.#fail(error);
      // If the history has no step of this run, the approval that started it can be given again.
      return resumes?.stored;
    }
  }

  /** Resolves once the chat is free and `onFinish` has settled. */
  async #finish(pause: StoredPause | undefined): Promise<void> {
    const reported = this.#report();
    await this.#frames?.end(() => {
      for (const event of this.#lastEvents) this.#encoder.write(event);
      if (!this.#fault) this.#encoder.end();
    }, pause);
    await reported;
  }

  #pause(): StoredPause | undefined {
    const { lease, postDigest, tools } = this.#accepted;
    // Nobody can decide on a call that is withheld from them.
    if (!this.#end || this.#fault || this.#settings.withhold?.includes('tools')) return undefined;
    const { snapshot, pending, state } = this.#end;
    if (!snapshot || !pending) return undefined;
    const pause = {
      snapshot,
      pending,
      question: postDigest,
      traceId: this.#traceId,
      usage: state.usage,
      tools,
    };
    return writePause(lease.key.run, pause);
  }

  async #report(): Promise<void> {
    const { state, messages = [] } = this.#result;
    const { chat, context, replaced, resumes } = this.#accepted;
    const usage: Usage = { ...(state?.usage ?? ZERO_USAGE) };
    if (state && resumes) addUsage(usage, resumes.pause.usage, -1);
    const finished: FinishedRun = {
      owner: chat.owner,
      chatId: chat.chatId,
      messageId: this.#turn.id,
      replyId: this.#turn.replyId,
      replaced,
      context,
      input: this.#input,
      messages,
      usage,
      usageIncomplete: !state || !!state.usageIncomplete,
      outcome: this.#fault ? 'error' : (this.#end?.outcome ?? 'aborted'),
      ...this.#fault,
    };
    try {
      await this.#settings.onFinish?.(finished);
    } catch (error) {
      reportError(this.#settings, error);
    }
  }
}
