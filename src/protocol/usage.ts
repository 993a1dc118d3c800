import type { Usage } from './model.js';

export const USAGE_PARTS = ['cachedTokens', 'cacheWriteTokens', 'reasoningTokens'] as const;

export const ZERO_USAGE: Readonly<Usage> = { inputTokens: 0, outputTokens: 0 };

export function addUsage(total: Usage, more: Usage, sign = 1): void {
  total.inputTokens += sign * more.inputTokens;
  total.outputTokens += sign * more.outputTokens;
  for (const part of USAGE_PARTS) if (more[part]) total[part] = (total[part] ?? 0) + sign * more[part];
}

export function sumUsage(first: Usage, second: Usage): Usage {
  const sum = { ...first };
  addUsage(sum, second);
  return sum;
}

declare module '../common/errors.js' {
  interface StepstreamError {
    /** What the provider had reported before a reply or a run failed. It is a lower bound. */
    usage?: Usage;
  }
}
