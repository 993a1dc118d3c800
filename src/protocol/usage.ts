import type { ModelRequest, Usage } from './model.js';

const PARTS = ['cachedTokens', 'cacheWriteTokens', 'reasoningTokens'] as const;
const METER = Symbol.for('stepstream.meter');

export const ZERO_USAGE: Readonly<Usage> = { inputTokens: 0, outputTokens: 0 };

export function addUsage(total: Usage, more: Usage, sign = 1): void {
  total.inputTokens += sign * more.inputTokens;
  total.outputTokens += sign * more.outputTokens;
  for (const part of PARTS) if (more[part]) total[part] = (total[part] ?? 0) + sign * more[part];
}

/** Told of a reply's usage so far, whenever its provider reports some. */
export type Meter = (usage: Usage, isFinal?: boolean) => void;

/** Chunks can tell usage only at their end, so a request carries a meter past wrappers, unseen by JSON. */
export function withMeter(request: ModelRequest, meter: Meter): ModelRequest {
  return Object.defineProperty({ ...request }, METER, { value: meter });
}

export function meterOf(request: ModelRequest): Meter | undefined {
  return (request as { [METER]?: Meter })[METER];
}

declare module '../common/errors.js' {
  interface StepstreamError {
    /** What the provider had reported before a reply or a run failed. It is a lower bound. */
    usage?: Usage;
  }
}
