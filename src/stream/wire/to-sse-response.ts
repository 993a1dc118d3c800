import { filter, map, Observable, tap } from 'rxjs';
import { onAbort } from '../../common/callbacks.js';
import { checkKeys } from '../../common/checks.js';
import type { RunEvent } from '../../protocol/run.js';
import { Backlog, type BacklogOptions } from '../../operators/backlog.js';
import { type EventStreamOptions, eventStreamResponse } from './event-stream.js';
import { checkFrameOptions, type FrameOptions, frameEncoder, reportError } from './frames.js';
import { Publisher } from './publisher.js';

export interface SSEOptions extends FrameOptions, EventStreamOptions, BacklogOptions {
  /** The request's signal, for a server that does not cancel the body when its client leaves. */
  signal?: AbortSignal;
}

// prettier-ignore
const OPTIONS = [
  'protocol', 'withhold', 'heartbeat', 'maxBuffered', 'signal', 'onError', 'errorMessage', 'headers',
  'messageId', 'threadId', 'runId',
] satisfies (keyof SSEOptions)[];

/** Frames that wait are sent together, up to about this many characters. */
const BATCH_LENGTH = 65_536;

function untilAborted<T>(source: Observable<T>, signal: AbortSignal | undefined): Observable<T> {
  if (!signal) return source;
  return new Observable((subscriber) => {
    subscriber.add(onAbort(signal, () => subscriber.error(signal.reason)));
    if (!subscriber.closed) source.subscribe(subscriber);
  });
}

/** Subscribes to a step's or a run's events and streams them as SSE. Cancelling the body unsubscribes. */
export function toSSEResponse(events: Observable<RunEvent>, options: SSEOptions = {}): Response {
  checkKeys(options, OPTIONS, 'toSSEResponse');
  checkFrameOptions(options);
  let frames = '';
  let isOver = false;
  const publisher = new Publisher(options);
  const encoder = frameEncoder(options, (frame) => (frames += frame));
  const visible = events.pipe(
    tap({ error: (error: unknown) => reportError(options, error) }),
    map((event) => publisher.publish(event)),
    filter((event) => event !== undefined),
  );

  return eventStreamResponse(options, (wake) => {
    const backlog = new Backlog(untilAborted(visible, options.signal), options, wake);
    const encodeWaiting = (): void => {
      for (let next; frames.length < BATCH_LENGTH && (next = backlog.take());) {
        if ((isOver = next.done === true)) return encoder.end();
        encoder.write(next.value!);
      }
    };
    const take = (): string | undefined => {
      if (isOver) return undefined;
      try {
        encodeWaiting();
      } catch (error) {
        isOver = true;
        backlog.close();
        for (const piece of publisher.fail(error)) encoder.write(piece);
      }
      const taken = frames;
      frames = '';
      return taken;
    };
    return { take, cancel: () => backlog.close() };
  });
}
