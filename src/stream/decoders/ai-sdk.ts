import type { Decoder, Reasons } from './decoder.js';

interface Part {
  type?: string;
  id?: string;
  text?: string;
  delta?: string;
  toolCallId?: string;
  toolName?: string;
  input?: unknown;
  finishReason?: string;
  totalUsage?: { inputTokens?: number; outputTokens?: number };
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
    const streamedCalls = new Set<string | undefined>();

    return (part) => {
      switch (part.type) {
        case 'text-delta':
          return reply.text(part.text);
        case 'reasoning-delta':
          return reply.reasoning(part.text);
        case 'tool-input-start':
          streamedCalls.add(part.id);
          return reply.openCall(part.id, { id: part.id, name: part.toolName });
        case 'tool-input-delta':
          return reply.callArguments(part.id, part.delta);
        case 'tool-call':
          if (streamedCalls.has(part.toolCallId)) return;
          return reply.openCall(
            part,
            { id: part.toolCallId, name: part.toolName },
            JSON.stringify(part.input),
          );
        case 'finish':
          reply.reason(REASONS[part.finishReason ?? ''] ?? 'error', part.finishReason);
          reply.usage(part.totalUsage?.inputTokens, part.totalUsage?.outputTokens);
          return reply.end();
      }
    };
  },
};
