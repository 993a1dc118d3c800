import { defer, tap } from 'rxjs';
import { callSafely } from '../common/callbacks.js';
import type { StepstreamError } from '../common/errors.js';
import type { Message, Usage } from '../protocol/model.js';
import type { AgentRunEnd, Decisions } from '../protocol/run.js';
import { addUsage, ZERO_USAGE } from '../protocol/usage.js';
import { frameOf, FrameWriter, reportError } from '../wire/frames.js';
import type { Chat, FinishedRun, Settings } from './options.js';
import type { Pause, Post } from '../wire/post.js';
import { RunLog } from './run-log.js';
import type { RunKey } from './store.js';

/** A run that the store has let start. */
export interface Admitted {
  key: RunKey;
  chat: Chat;
  context: unknown;
  post: Post;
  resumes: { pause: Pause; decisions: Decisions } | undefined;
}

/** Runs the agent to its end, whoever listens, and stores its frames. Gives the number of frames that only a replay needs. */
export function hostRun(settings: Settings, { key, chat, context, post, resumes }: Admitted): number {
  const { agent, store, limits, withhold } = settings;
  const { input = [] } = post;
  const stop = new AbortController();
  let fault: { error: unknown } | undefined;
  const log = new RunLog(store, key, limits, (why) => {
    if (why !== 'cancelled') reportError(settings, (fault = { error: why }).error);
    stop.abort();
  });

  const recap = (resumes && post.recap?.(resumes.pause)) ?? [];
  for (const payload of recap) log.write(frameOf(payload));
  const messageId = resumes?.pause.messageId ?? crypto.randomUUID();
  const writer = new FrameWriter({ ...settings, ...post.ids, messageId }, (frame) => log.write(frame));

  const finish = (
    outcome: FinishedRun['outcome'],
    total: Usage | undefined,
    messages: Message[] = [],
  ): void => {
    const usage = { ...(total ?? ZERO_USAGE) };
    if (total && resumes) addUsage(usage, resumes.pause.usage, -1);
    callSafely(
      () =>
        settings.onFinish?.({
          ...chat,
          context,
          input,
          messages,
          usage,
          outcome: fault ? 'error' : outcome,
          ...fault,
        }),
      (error) => reportError(settings, error),
    );
  };

  let traceId = '';
  let end: AgentRunEnd | undefined;
  const pauseOf = ({ snapshot, pending, state: { usage } }: AgentRunEnd): Pause | undefined =>
    // Nobody can decide on a call that is withheld from them.
    snapshot && pending && !withhold?.includes('tools')
      ? { snapshot, traceId, pending, messageId, usage }
      : undefined;

  const options = { signal: stop.signal, context };
  defer(() =>
    resumes ? agent.resume(resumes.pause.snapshot, resumes.decisions, options) : agent.run(input, options),
  )
    .pipe(
      tap((event) => {
        if (event.type === 'runStart') ({ traceId } = event);
        if (event.type === 'runEnd') end = event as AgentRunEnd;
        const visible = writer.view(event);
        if (visible) writer.write(visible);
      }),
    )
    .subscribe({
      error(error: unknown) {
        reportError(settings, (fault = { error }).error);
        writer.fail(error);
        log.end();
        const { state, messages } = Object(error) as Partial<StepstreamError>;
        finish('error', end?.state.usage ?? state?.usage, end?.messages ?? (state && messages));
      },
      complete() {
        writer.end();
        log.end(end && JSON.stringify(pauseOf(end)));
        finish(end?.outcome ?? 'aborted', end?.state.usage, end?.messages);
      },
    });
  return recap.length;
}
