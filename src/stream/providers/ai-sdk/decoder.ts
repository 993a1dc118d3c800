import type { Decoder, Reasons } from '../reply/decoder.js';
import type { ReplyWriter } from '../reply/reply-writer.js';
import { type CallPart, SdkCalls, type SdkTools, signatureOf } from './calls.js';

interface Part extends CallPart {
  text?: string;
  url?: string;
  title?: string;
  finishReason?: string;
  rawFinishReason?: string;
  totalUsage?: {
    inputTokens?: number;
    outputTokens?: number;
    inputTokenDetails?: { cacheReadTokens?: number; cacheWriteTokens?: number };
    outputTokenDetails?: { reasoningTokens?: number };
  };
}

/** The AI SDK says `other` when a stream ends with no reason, as one that was cut off does. */
const REASONS: Reasons = {
  stop: 'stop',
  length: 'length',
  // The SDK may have run them all. `ReplyWriter` knows whether any call is left.
  'tool-calls': 'stop',
  'content-filter': 'filtered',
};

function readFinish(reply: ReplyWriter, { totalUsage = {}, finishReason, rawFinishReason }: Part): void {
  const { inputTokens, outputTokens, inputTokenDetails: input, outputTokenDetails: output } = totalUsage;
  reply.usage({
    inputTokens,
    outputTokens,
    cachedTokens: input?.cacheReadTokens,
    cacheWriteTokens: input?.cacheWriteTokens,
    reasoningTokens: output?.reasoningTokens,
  });
  const isMalformed = rawFinishReason === 'MALFORMED_FUNCTION_CALL';
  reply.reason(isMalformed ? 'malformedCall' : (REASONS[finishReason ?? ''] ?? 'error'), finishReason);
}

/** The parts of the AI SDK's `fullStream`, in versions 6 and 7. */
export function aiSdk(tools: SdkTools): Decoder<Part> {
  return {
    recognises: ({ type }) => type === 'start' || type === 'start-step',

    open(reply) {
      const calls = new SdkCalls(reply, tools);
      let lastSignature: string | undefined;

      const readText = (part: Part): void => {
        reply.text(part.text);
        const thoughtSignature = signatureOf(part);
        if (!thoughtSignature || thoughtSignature === lastSignature) return;
        lastSignature = thoughtSignature;
        reply.keep('gemini', { thoughtSignature });
      };

      return (part) => {
        switch (part.type) {
          case 'text-delta':
          case 'text-end':
            return readText(part);
          case 'reasoning-delta':
            return reply.reasoning(part.text);
          case 'source':
            return reply.source(part.url, part.title);
          case 'finish':
            readFinish(reply, part);
            calls.release();
            return reply.end();
          default:
            return calls.read(part);
        }
      };
    },
  };
}
