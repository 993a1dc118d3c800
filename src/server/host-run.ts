import { defer, tap } from 'rxjs';
import { callSafely } from '../common/callbacks.js';
import type { StepstreamError } from '../common/errors.js';
import type { Message, Usage } from '../protocol/model.js';
import type { RunEnd, Decisions } from '../protocol/run.js';
import { addUsage, ZERO_USAGE } from '../protocol/usage.js';
import { frameOf, FrameWriter, reportError } from '../wire/frames.js';
import type { FinishedRun, Settings } from './options.js';
import type { Pause, Post } from '../wire/post.js';
import { RunLog } from './run-log.js';
import type { Chat } from './history.js';
import type { Lease } from './lease.js';

/** A run that the store has let start. */
export interface Admitted {
  lease: Lease;
  chat: Chat;
  context: unknown;
  post: Post;
  resumes: { pause: Pause; decisions: Decisions } | undefined;
}

/** Runs the agent to its end, whoever listens, and stores its frames. Gives the number of frames that only a replay needs. */
export function hostRun(
  settings: Settings,
  { lease, chat, context, post, resumes }: Admitted,
): { after: number; ended: Promise<void> } {
  const { agent, withhold } = settings;
  const { input = [] } = post;
  let fault: { error: unknown } | undefined;
  const log = new RunLog(settings, lease);

  const recap = (resumes && post.recap?.(resumes.pause)) ?? [];
  for (const payload of recap) log.write(frameOf(payload));
  const messageId = resumes?.pause.messageId ?? crypto.randomUUID();
  const writer = new FrameWriter({ ...settings, ...post.ids, messageId }, (frame) => log.write(frame));

  const finish = (
    outcome: FinishedRun['outcome'],
    total: Usage | undefined,
    messages: Message[] = [],
  ): void => {
    if (lease.fault) fault ??= { error: lease.fault };
    const usage = { ...(total ?? ZERO_USAGE) };
    if (total && resumes) addUsage(usage, resumes.pause.usage, -1);
    callSafely(
      () =>
        settings.onFinish?.({
          owner: chat.owner,
          chatId: chat.chatId,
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
  let end: RunEnd | undefined;
  const pauseOf = ({ snapshot, pending, state: { usage } }: RunEnd): Pause | undefined =>
    // Nobody can decide on a call that is withheld from them.
    snapshot && pending && !withhold?.includes('tools')
      ? { snapshot, traceId, pending, messageId, usage }
      : undefined;

  const options = { signal: lease.signal, context };
  const ended = new Promise<void>((resolve) =>
    defer(() =>
      resumes ? agent.resume(resumes.pause.snapshot, resumes.decisions, options) : agent.run(input, options),
    )
      .pipe(
        tap((event) => {
          if (event.type === 'runStart') ({ traceId } = event);
          if (event.type === 'runEnd') end = event as RunEnd;
          const visible = writer.view(event);
          if (visible) writer.write(visible);
        }),
      )
      .subscribe({
        error(error: unknown) {
          reportError(settings, (fault = { error }).error);
          resolve(log.end(() => writer.fail(error), undefined));
          const { state, messages } = Object(error) as Partial<StepstreamError>;
          finish('error', end?.state.usage ?? state?.usage, end?.messages ?? (state && messages));
        },
        complete() {
          const pause = end && pauseOf(end);
          resolve(log.end(() => writer.end(), pause && { run: lease.key.run, json: JSON.stringify(pause) }));
          finish(end?.outcome ?? 'aborted', end?.state.usage, end?.messages);
        },
      }),
  );
  return { after: recap.length, ended };
}
