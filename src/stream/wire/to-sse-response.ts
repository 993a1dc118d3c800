import { type Observable, Subscription } from 'rxjs';
import { onAbort } from '../../common/callbacks.js';
import { checkKeys } from '../../common/checks.js';
import { invalid, StepstreamError } from '../../common/errors.js';
import { subscribeWithin } from '../../operators/subscribe-within.js';
import type { RunEvent } from '../../protocol/run.js';
import { type EventStreamOptions, eventStreamResponse, type FrameSource } from './event-stream.js';
import { FrameLog } from './frame-log.js';
import { FrameReader } from './frame-reader.js';
import { FrameWriter } from './frame-writer.js';
import { checkFrameOptions, encoderFor, type FrameOptions, reportError } from './frames.js';
import { Sanitizer } from './sanitizer.js';

export interface SSEOptions extends FrameOptions, EventStreamOptions {
  /** The most characters of frames to keep for a client that has fallen behind. Default 8 Mi. */
  maxBuffered?: number;
  /** The request's signal, for a server that does not cancel the body when its client leaves. */
  signal?: AbortSignal;
}

// prettier-ignore
const OPTIONS = [
  'protocol', 'withhold', 'heartbeat', 'maxBuffered', 'signal', 'onError', 'errorMessage', 'headers',
  'messageId', 'threadId', 'runId',
] satisfies (keyof SSEOptions)[];

/** One large event says nothing of a client's speed, so it counts for at most this share of `maxBuffered`. */
const LARGEST_SHARE = 1 / 8;

function framesOf(events: Observable<RunEvent>, options: SSEOptions, wake: () => void): FrameSource {
  const { maxBuffered = 2 ** 23, signal } = options;
  if (!(maxBuffered > 0)) throw invalid('maxBuffered must be a positive number');
  const log = new FrameLog();
  const reader = new FrameReader(log);
  const writer = new FrameWriter(wake);
  const sanitizer = new Sanitizer(options);
  const encoder = encoderFor(options, writer.send);
  const subscription = new Subscription();
  let buffered = 0;

  const end = (failure?: { error: unknown }): void => {
    if (subscription.closed) return;
    subscription.unsubscribe();
    if (!failure) encoder.end();
    else for (const event of sanitizer.fail(failure.error)) encoder.write(event);
    writer.end();
  };
  const fail = (error: unknown): void => {
    reportError(options, error);
    end({ error });
  };
  const write = (event: RunEvent): void => {
    const sent = sanitizer.sanitize(event);
    if (!sent) return;
    if (buffered > maxBuffered) {
      const message = `The reader fell more than maxBuffered (${maxBuffered} characters) behind`;
      return end({ error: new StepstreamError('slow_consumer', message) });
    }
    const { size } = writer;
    encoder.write(sent);
    buffered += Math.min(writer.size - size, maxBuffered * LARGEST_SHARE);
  };
  const next = (event: RunEvent): void => {
    try {
      write(event);
    } catch (error) {
      fail(error);
    }
  };
  if (signal) subscription.add(onAbort(signal, () => end({ error: signal.reason })));
  if (!subscription.closed) subscribeWithin(subscription, events, { next, error: fail, complete: end });

  const take = (): string | undefined => {
    if (reader.isOver) return undefined;
    if (reader.position === log.length) {
      log.clear();
      log.append(writer.take());
      buffered = 0;
    }
    const frames = reader.take();
    return frames || (reader.isOver ? undefined : '');
  };
  return { take, cancel: () => subscription.unsubscribe() };
}

/** Subscribes to a step's or a run's events and streams them as SSE. Cancelling the body unsubscribes. */
export function toSSEResponse(events: Observable<RunEvent>, options: SSEOptions = {}): Response {
  checkKeys(options, OPTIONS, 'toSSEResponse');
  checkFrameOptions(options);
  return eventStreamResponse(options, (wake) => framesOf(events, options, wake));
}
