import type { Decoder, Reasons } from './decoder.js';

interface Usage {
  input_tokens?: number | null;
  output_tokens?: number | null;
}

interface Payload {
  type?: string;
  index?: number;
  message?: { usage?: Usage };
  content_block?: { type: string; id?: string; name?: string; text?: string };
  delta?: {
    text?: string;
    thinking?: string;
    partial_json?: string;
    stop_reason?: string | null;
    stop_details?: { explanation?: string } | null;
  };
  usage?: Usage;
}

const REASONS: Reasons = {
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  pause_turn: 'length',
  tool_use: 'toolCall',
  refusal: 'filtered',
  schema_enforcement_failed: 'error',
};

export const anthropic: Decoder<Payload> = {
  recognises: ({ type }) =>
    type === 'message_start' || type === 'content_block_start' || type === 'content_block_delta',

  open(reply) {
    return ({ type, index, message, content_block: block, delta, usage }) => {
      switch (type) {
        case 'content_block_delta':
          reply.text(delta?.text);
          reply.reasoning(delta?.thinking);
          return reply.callArguments(index, delta?.partial_json);
        case 'content_block_start':
          return block?.type === 'tool_use' ? reply.openCall(index, block) : reply.text(block?.text);
        case 'message_start':
          return reply.usage(message?.usage?.input_tokens, message?.usage?.output_tokens);
        case 'message_delta':
          if (delta?.stop_reason) reply.reason(REASONS[delta.stop_reason] ?? 'stop', delta.stop_reason);
          if (delta?.stop_reason === 'refusal') reply.refusal(delta.stop_details?.explanation);
          return reply.usage(usage?.input_tokens, usage?.output_tokens);
        case 'message_stop':
          return reply.end();
      }
    };
  },
};
