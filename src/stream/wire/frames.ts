import { callSafely, warn } from '../../common/callbacks.js';
import { invalid, toError } from '../../common/errors.js';
import { agUiEncoder } from './ag-ui/encoder.js';
import { aiSdkEncoder } from './ai-sdk/encoder.js';
import { checkWithhold } from './audience.js';
import type { Encoder, EncoderIds, Send, StreamIds } from './pieces.js';
import { Publisher, type PublishOptions } from './publisher.js';
import { stepstreamEncoder } from './stepstream/encoder.js';

export type Protocol = 'stepstream' | 'ai-sdk' | 'ag-ui';

const ENCODERS: Record<Protocol, (send: Send, ids: EncoderIds) => Encoder> = {
  stepstream: stepstreamEncoder,
  'ai-sdk': aiSdkEncoder,
  'ag-ui': agUiEncoder,
};

export interface FrameOptions extends PublishOptions, StreamIds {
  /** Default `'stepstream'`, which `readSSE` reads. */
  protocol?: Protocol;
  /** Gets the whole error, of which the client sees only a summary. */
  onError?: (error: unknown) => void;
}

export function checkFrameOptions(options: FrameOptions): void {
  if (!Object.hasOwn(ENCODERS, options.protocol ?? 'stepstream'))
    throw invalid(`protocol must be one of ${Object.keys(ENCODERS).join(', ')}`);
  checkWithhold(options.withhold);
  for (const name of ['onError', 'errorMessage'] as const) {
    if (options[name] !== undefined && typeof options[name] !== 'function')
      throw invalid(`${name} must be a function`);
  }
}

export function reportError({ onError }: FrameOptions, error: unknown): void {
  callSafely(
    () => onError?.(error),
    (failure) => warn(`onError failed: ${toError(failure).message}`),
  );
}

/** `write` gets each whole frame, and at once those that open the stream. */
export function frameEncoder(options: FrameOptions & EncoderIds, write: (frame: string) => void): Encoder {
  // JSON escapes every line break, so no text can end a frame.
  return ENCODERS[options.protocol ?? 'stepstream'](
    (payload) => write(`data: ${typeof payload === 'string' ? payload : JSON.stringify(payload)}\n\n`),
    options,
  );
}

/** The frames that end a stream with an error, and before them those that open it, unless it `hasBegun`. */
export function errorFrames(options: FrameOptions, error: unknown, hasBegun: boolean): string {
  let frames = '';
  const encoder = frameEncoder(options, (frame) => (frames += frame));
  if (hasBegun) frames = '';
  for (const piece of new Publisher(options).fail(error)) encoder.write(piece);
  return frames;
}
