import { callSafely, warn } from '../../common/callbacks.js';
import { invalid, toError } from '../../common/errors.js';
import { agUiEncoder } from './ag-ui/encoder.js';
import { aiSdkEncoder } from './ai-sdk/encoder.js';
import { checkWithhold } from './visibility.js';
import { dataOf } from './frame-writer.js';
import {
  type Encoder,
  type EncoderIds,
  type ClientEvent,
  type Send,
  type StreamIds,
  writeReply,
} from './client-events.js';
import { Sanitizer, type SanitizeOptions } from './sanitizer.js';
import { stepstreamEncoder } from './stepstream/encoder.js';

export type Protocol = 'stepstream' | 'ai-sdk' | 'ag-ui';

const ENCODERS: Record<Protocol, (send: Send, ids: EncoderIds) => Encoder> = {
  stepstream: stepstreamEncoder,
  'ai-sdk': aiSdkEncoder,
  'ag-ui': agUiEncoder,
};

export interface FrameOptions extends SanitizeOptions, StreamIds {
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

/** It sends at once the frames that open the stream. */
export function encoderFor(options: FrameOptions & EncoderIds, send: Send): Encoder {
  return ENCODERS[options.protocol ?? 'stepstream'](send, options);
}

/** The frames that open a stream, and then those of any `payloads`. */
export function openingFrames(options: FrameOptions, payloads: object[] = []): string {
  let frames = '';
  encoderFor(options, (payload) => (frames += frameOf(payload)));
  return frames + payloads.map(frameOf).join('');
}

/** All the frames of a reply that has ended. */
export function replyFrames(options: FrameOptions, events: ClientEvent[]): string {
  let frames = '';
  writeReply(
    encoderFor(options, (payload) => (frames += frameOf(payload))),
    events,
  );
  return frames;
}

/** The frames that end a stream with an error, and before them those that open it, unless it `hasBegun`. */
export function errorFrames(options: FrameOptions, error: unknown, hasBegun: boolean): string {
  let frames = '';
  const encoder = encoderFor(options, (payload) => (frames += frameOf(payload)));
  if (hasBegun) frames = '';
  for (const event of new Sanitizer(options).fail(error)) encoder.write(event);
  return frames;
}

function frameOf(payload: object | string): string {
  return `data: ${dataOf(payload)}\n\n`;
}
