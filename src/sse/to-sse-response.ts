import { EMPTY, filter, fromEvent, map, NEVER, type Observable, takeUntil, tap } from 'rxjs';
import { invalid } from '../common/errors.js';
import { fitsTimer } from '../common/timers.js';
import type { AgentEvent } from '../protocol/run.js';
import { agUiEncoder, type AgUiIds } from './ag-ui.js';
import { aiSdkEncoder } from './ai-sdk.js';
import { audienceView, publicError, type Topic } from './audience.js';
import { Backlog, type BacklogOptions } from './backlog.js';
import { type Encoder, type Send, stepstreamEncoder } from './encoder.js';

export interface SSEOptions extends BacklogOptions, AgUiIds {
  /** Default `'stepstream'`, which `readSSE` reads. */
  protocol?: 'stepstream' | 'ai-sdk' | 'ag-ui';
  /** What the client is not sent. With both, it gets only the answer. */
  withhold?: readonly Topic[];
  /** Milliseconds of silence before a comment keeps the connection open. Default 15,000. */
  heartbeat?: number;
  headers?: HeadersInit;
  /** The request's signal, for a server that does not cancel the body when its client leaves. */
  signal?: AbortSignal;
  /** Gets the whole error, of which the client sees only a summary. */
  onError?: (error: unknown) => void;
}

const ENCODERS: Record<Required<SSEOptions>['protocol'], (send: Send, ids: AgUiIds) => Encoder> = {
  stepstream: stepstreamEncoder,
  'ai-sdk': aiSdkEncoder,
  'ag-ui': agUiEncoder,
};

function headersFor({ protocol, headers: extra }: SSEOptions): Headers {
  const headers = new Headers(extra);
  headers.set('content-type', 'text/event-stream; charset=utf-8');
  // Compression middleware and nginx would each hold the frames back.
  headers.set('cache-control', 'no-cache, no-transform');
  headers.set('x-accel-buffering', 'no');
  if (protocol === 'ai-sdk') headers.set('x-vercel-ai-ui-message-stream', 'v1');
  return headers;
}

function visibleEvents(
  events: Observable<AgentEvent>,
  { withhold, signal, onError }: SSEOptions,
): Observable<AgentEvent> {
  return (signal?.aborted ? EMPTY : events).pipe(
    takeUntil(signal ? fromEvent(signal, 'abort') : NEVER),
    tap({ error: onError }),
    map(audienceView(withhold)),
    filter((event) => event !== undefined),
  );
}

/** Subscribes to a step's or a run's events and streams them as SSE. Cancelling the body unsubscribes. */
export function toSSEResponse(events: Observable<AgentEvent>, options: SSEOptions = {}): Response {
  const { protocol = 'stepstream', heartbeat = 15_000 } = options;
  if (!Object.hasOwn(ENCODERS, protocol))
    throw invalid(`protocol must be one of ${Object.keys(ENCODERS).join(', ')}`);
  if (!(heartbeat > 0)) throw invalid('heartbeat must be a positive number of milliseconds');
  const headers = headersFor(options);
  const backlog = new Backlog(visibleEvents(events, options), options);
  const utf8 = new TextEncoder();

  // The comment makes a server send its headers at once.
  let frames = ': open\n\n';
  let isOver = false;
  let isCancelled = false;
  // JSON escapes every line break, so no text can end a frame.
  const send: Send = (payload) =>
    (frames += `data: ${typeof payload === 'string' ? payload : JSON.stringify(payload)}\n\n`);
  const encoder = ENCODERS[protocol](send, options);

  const encodeNext = async (): Promise<void> => {
    try {
      const { done, value } = await backlog.next();
      if (!done) return encoder.event(value);
      options.signal?.throwIfAborted();
      encoder.end();
    } catch (error) {
      void backlog.return();
      encoder.end(publicError(error));
    }
    isOver = true;
  };

  const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
    const beat = (): void => {
      if (controller.desiredSize! >= 0) controller.enqueue(utf8.encode(': heartbeat\n\n'));
    };
    const timer = fitsTimer(heartbeat) ? setInterval(beat, heartbeat) : undefined;
    while (!frames && !isOver) await encodeNext();
    clearInterval(timer);
    if (isCancelled) return;
    controller.enqueue(utf8.encode(frames));
    frames = '';
    if (isOver) controller.close();
  };

  const cancel = (): void => {
    isCancelled = true;
    void backlog.return();
  };
  return new Response(new ReadableStream({ pull, cancel }, { highWaterMark: 0 }), { headers });
}
