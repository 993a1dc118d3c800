import { filter, map, Observable, tap } from 'rxjs';
import { onAbort } from '../common/callbacks.js';
import type { RunEvent } from '../protocol/run.js';
import { Backlog, type BacklogOptions } from '../operators/backlog.js';
import { type EventStreamOptions, eventStreamResponse } from './event-stream.js';
import { type FrameOptions, FrameWriter, reportError } from './frames.js';

export interface SSEOptions extends FrameOptions, EventStreamOptions, BacklogOptions {
  /** The request's signal, for a server that does not cancel the body when its client leaves. */
  signal?: AbortSignal;
}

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
  let frames = '';
  let isOver = false;
  const writer = new FrameWriter(options, (frame) => (frames += frame));
  const visible = events.pipe(
    tap({ error: (error: unknown) => reportError(options, error) }),
    map((event) => writer.view(event)),
    filter((event) => event !== undefined),
  );

  return eventStreamResponse(options, (wake) => {
    const backlog = new Backlog(untilAborted(visible, options.signal), options, wake);
    const encodeWaiting = (): void => {
      for (let next; frames.length < BATCH_LENGTH && (next = backlog.take());) {
        if ((isOver = next.done === true)) return writer.end();
        writer.write(next.value!);
      }
    };
    const take = (): string | undefined => {
      if (isOver) return undefined;
      try {
        encodeWaiting();
      } catch (error) {
        isOver = true;
        backlog.close();
        writer.fail(error);
      }
      const taken = frames;
      frames = '';
      return taken;
    };
    return { take, cancel: () => backlog.close() };
  });
}
