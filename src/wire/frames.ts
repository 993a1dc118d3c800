import { callSafely, warn } from '../common/callbacks.js';
import { invalid, StepstreamError, toError } from '../common/errors.js';
import type { RunEvent } from '../protocol/run.js';
import { agUiEncoder, type AgUiIds } from './ag-ui/encoder.js';
import { aiSdkEncoder } from './ai-sdk/encoder.js';
import { audienceView, type Topic } from './audience.js';
import { type Encoder, type Send, stepstreamEncoder } from './encoder.js';
import { type ErrorMessage, PublicErrors } from './public-errors.js';

export type Protocol = 'stepstream' | 'ai-sdk' | 'ag-ui';

export interface FrameOptions extends AgUiIds {
  /** Default `'stepstream'`, which `readSSE` reads. */
  protocol?: Protocol;
  /** What the client is not sent. With both, it gets only the answer. */
  withhold?: readonly Topic[];
  /** For the AI SDK: the id of the assistant's message. */
  messageId?: string;
  /** Gets the whole error, of which the client sees only a summary. */
  onError?: (error: unknown) => void;
  errorMessage?: ErrorMessage;
}

const ENCODERS: Record<Protocol, (send: Send, options: FrameOptions) => Encoder> = {
  stepstream: stepstreamEncoder,
  'ai-sdk': aiSdkEncoder,
  'ag-ui': agUiEncoder,
};

export function reportError({ onError }: FrameOptions, error: unknown): void {
  callSafely(
    () => onError?.(error),
    (failure) => warn(`onError failed: ${toError(failure).message}`),
  );
}

/** JSON escapes every line break, so no text can end a frame. */
export function frameOf(payload: Parameters<Send>[0]): string {
  return `data: ${typeof payload === 'string' ? payload : JSON.stringify(payload)}\n\n`;
}

/** Turns one stream's events into what its client may see, and that into a protocol's frames. */
export class FrameWriter {
  readonly #audience: (event: RunEvent) => RunEvent | undefined;
  readonly #errors: PublicErrors;
  readonly #encoder: Encoder;

  /** `write` gets each whole frame. */
  constructor(options: FrameOptions, write: (frame: string) => void) {
    const { protocol = 'stepstream' } = options;
    if (!Object.hasOwn(ENCODERS, protocol))
      throw invalid(`protocol must be one of ${Object.keys(ENCODERS).join(', ')}`);
    this.#audience = audienceView(options.withhold);
    this.#errors = new PublicErrors(options.errorMessage);
    this.#encoder = ENCODERS[protocol]((payload) => write(frameOf(payload)), options);
  }

  /** What the client may see of an event, if anything. */
  view(event: RunEvent): RunEvent | undefined {
    const visible = this.#audience(event);
    return visible && this.#errors.view(visible);
  }

  /** Writes an event that `view` gave. */
  write(visible: RunEvent): void {
    this.#encoder.event(visible);
  }

  end(): void {
    this.#encoder.end();
  }

  fail(error: unknown): void {
    this.#encoder.end(
      this.#errors.describe(error),
      error instanceof StepstreamError ? error.usage : undefined,
    );
  }
}

/** The frames that end a stream with an error, and before them those that open it, unless it `hasBegun`. */
export function errorFrames(options: FrameOptions, error: unknown, hasBegun: boolean): string {
  let frames = '';
  const writer = new FrameWriter(options, (frame) => (frames += frame));
  if (hasBegun) frames = '';
  writer.fail(error);
  return frames;
}
