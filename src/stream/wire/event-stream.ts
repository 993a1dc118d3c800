import { invalid } from '../../common/errors.js';
import { fitsTimer } from '../../common/timers.js';
import type { Protocol } from './frames.js';

export interface EventStreamOptions {
  protocol?: Protocol;
  /** Milliseconds of silence before a comment keeps the connection open. Default 15,000. */
  heartbeat?: number;
  headers?: ConstructorParameters<typeof Headers>[0];
}

/** The frames of a response, as its client asks for them. */
export interface FrameSource {
  /** The frames that are ready, which may be none, or undefined after the last. */
  take(): string | undefined;
  cancel(): void;
}

/** Silence is measured in this many ticks of a steady timer, which is cheaper than a new timer for each frame. */
const TICKS = 3;

function headersFor({ protocol, headers: extra }: EventStreamOptions): Headers {
  const headers = new Headers(extra);
  headers.set('content-type', 'text/event-stream; charset=utf-8');
  // Compression middleware and nginx would each hold the frames back.
  headers.set('cache-control', 'no-cache, no-transform');
  headers.set('x-accel-buffering', 'no');
  if (protocol === 'ai-sdk') headers.set('x-vercel-ai-ui-message-stream', 'v1');
  return headers;
}

export function checkHeartbeat({ heartbeat = 1 }: EventStreamOptions): void {
  if (!(heartbeat > 0)) throw invalid('heartbeat must be a positive number of milliseconds');
}

/** An SSE response. `open` is given a function to call whenever its source may have more to take. */
export function eventStreamResponse(
  options: EventStreamOptions,
  open: (wake: () => void) => FrameSource,
  firstFrames = '',
): Response {
  checkHeartbeat(options);
  const { heartbeat = 15_000 } = options;
  const headers = headersFor(options);
  const utf8 = new TextEncoder();
  /** Set while the client waits for more. */
  let waiting: ReadableStreamDefaultController<Uint8Array> | undefined;
  let timer: ReturnType<typeof setInterval> | undefined;
  let silentTicks = 0;
  // The comment makes a server send its headers at once.
  let opening = `: open\n\n${firstFrames}`;

  const stopTimer = (): void => {
    clearInterval(timer);
    timer = undefined;
  };
  const deliver = (text: string | undefined): void => {
    const controller = waiting!;
    waiting = undefined;
    silentTicks = 0;
    if (text !== undefined) return controller.enqueue(utf8.encode(text));
    stopTimer();
    controller.close();
  };
  const wake = (): void => {
    const frames = waiting ? source.take() : '';
    if (frames !== '') deliver(frames);
  };
  const tick = (): void => {
    if (!waiting) stopTimer();
    else if (++silentTicks >= TICKS) deliver(': heartbeat\n\n');
  };

  const source = open(wake);
  const pull = (controller: ReadableStreamDefaultController<Uint8Array>): void => {
    waiting = controller;
    if (fitsTimer(heartbeat)) timer ??= setInterval(tick, heartbeat / TICKS);
    if (!opening) return wake();
    const first = opening;
    opening = '';
    deliver(first);
  };
  const cancel = (): void => {
    waiting = undefined;
    stopTimer();
    source.cancel();
  };
  return new Response(new ReadableStream({ pull, cancel }, { highWaterMark: 0 }), { headers });
}
