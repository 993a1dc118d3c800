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

/** Where a stream's text goes: a web stream, or a socket. */
export interface Sink {
  /** False if it can take no more until it calls `resume`. */
  write(text: string): boolean;
  end(): void;
}

/** Moves frames from a source to a sink as fast as that takes them, and fills silence with comments. */
export class EventStream {
  sink: Sink | undefined;
  readonly #source: FrameSource;
  readonly #heartbeat: number;
  #opening: string;
  #isWaiting = false;
  #timer: ReturnType<typeof setInterval> | undefined;
  #silentTicks = 0;

  constructor(heartbeat: number, open: (wake: () => void) => FrameSource, firstFrames: string) {
    this.#heartbeat = heartbeat;
    // The comment makes a server send its headers at once.
    this.#opening = `: open\n\n${firstFrames}`;
    this.#source = open(() => this.#pump());
  }

  /** The sink can take more. */
  resume(): void {
    this.#isWaiting = true;
    if (!this.#timer && fitsTimer(this.#heartbeat))
      this.#timer = setInterval(() => this.#tick(), this.#heartbeat / TICKS);
    const opening = this.#opening;
    this.#opening = '';
    if (opening) this.#write(opening);
    this.#pump();
  }

  cancel(): void {
    this.#stop();
    this.#source.cancel();
  }

  #pump(): void {
    while (this.#isWaiting) {
      const frames = this.#source.take();
      if (frames === '') return;
      if (frames !== undefined) this.#write(frames);
      else {
        this.#stop();
        this.sink!.end();
      }
    }
  }

  #write(text: string): void {
    this.#silentTicks = 0;
    this.#isWaiting = this.sink!.write(text);
  }

  #tick(): void {
    if (!this.#isWaiting) this.#stop();
    else if (++this.#silentTicks >= TICKS) this.#write(': heartbeat\n\n');
  }

  #stop(): void {
    this.#isWaiting = false;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}

const UTF8 = new TextEncoder();

/** One pull lasts for as long as the reader keeps up, which saves a pull for each token. */
function bodyOf(stream: EventStream): ReadableStream<Uint8Array> {
  const pull = (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> =>
    new Promise((endPull) => {
      const write = (text: string): boolean => {
        controller.enqueue(UTF8.encode(text));
        const isTaken = controller.desiredSize === 0;
        if (!isTaken) endPull();
        return isTaken;
      };
      stream.sink = { write, end: () => controller.close() };
      stream.resume();
    });
  return new ReadableStream({ pull, cancel: () => stream.cancel() }, { highWaterMark: 0 });
}

const STREAMS = new WeakMap<ReadableStream, EventStream>();

/** An SSE response. `open` is given a function to call whenever its source may have more to take. */
export function eventStreamResponse(
  options: EventStreamOptions,
  open: (wake: () => void) => FrameSource,
  firstFrames = '',
): Response {
  checkHeartbeat(options);
  const headers = headersFor(options);
  const stream = new EventStream(options.heartbeat ?? 15_000, open, firstFrames);
  const body = bodyOf(stream);
  STREAMS.set(body, stream);
  return new Response(body, { headers });
}

/** If the response is one of these and is unread, takes its frames, so that they need not pass through its body. */
export function takeEventStream({ body, bodyUsed }: Response): EventStream | undefined {
  const stream = body && !body.locked && !bodyUsed ? STREAMS.get(body) : undefined;
  if (stream) body!.getReader();
  return stream;
}
