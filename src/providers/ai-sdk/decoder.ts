import { argumentsText, type StreamedCall } from '../reply/streamed-call.js';
import type { Decoder, Reasons } from '../reply/decoder.js';

interface Part {
  type?: string;
  id?: string;
  text?: string;
  delta?: string;
  toolCallId?: string;
  toolName?: string;
  input?: unknown;
  finishReason?: string;
  providerExecuted?: boolean;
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
  'tool-calls': 'toolCall',
  'content-filter': 'filtered',
};

/** The parts of the AI SDK's `fullStream`. */
export const aiSdk: Decoder<Part> = {
  recognises: ({ type }) => type === 'start' || type === 'start-step',

  open(reply) {
    const calls = new Map<string | undefined, StreamedCall>();

    return (part) => {
      switch (part.type) {
        case 'text-delta':
          return reply.text(part.text);
        case 'reasoning-delta':
          return reply.reasoning(part.text);
        case 'tool-input-start':
          if (part.providerExecuted) return;
          calls.set(part.id, reply.openCall({ id: part.id, name: part.toolName }));
          return calls.get(part.id)!.announce();
        case 'tool-input-delta':
          return calls.get(part.id)?.append(part.delta);
        case 'tool-call': {
          const call = calls.get(part.toolCallId);
          if (call?.isBlank) call.complete(argumentsText(part.input));
          else if (!call && !part.providerExecuted)
            reply.wholeCall({ id: part.toolCallId, name: part.toolName }, part.input);
          return;
        }
        case 'finish': {
          const {
            inputTokens,
            outputTokens,
            inputTokenDetails: input,
            outputTokenDetails: output,
          } = part.totalUsage ?? {};
          const { cacheReadTokens: cachedTokens, cacheWriteTokens } = input ?? {};
          reply.usage({
            inputTokens,
            outputTokens,
            cachedTokens,
            cacheWriteTokens,
            reasoningTokens: output?.reasoningTokens,
          });
          reply.reason(REASONS[part.finishReason ?? ''] ?? 'error', part.finishReason);
          return reply.end();
        }
      }
    };
  },
};
