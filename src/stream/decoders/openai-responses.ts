import { providerError } from '../errors.js';
import type { Decoder } from './decoder.js';

interface Payload {
  type?: string;
  delta?: string;
  item_id?: string;
  item?: { type: string; id?: string; call_id?: string; name?: string; arguments?: string };
  response?: {
    status?: string;
    error?: unknown;
    incomplete_details?: { reason?: string } | null;
    usage?: { input_tokens?: number; output_tokens?: number } | null;
  };
}

export const openaiResponses: Decoder<Payload> = {
  recognises: ({ type }) => typeof type === 'string' && type.startsWith('response.'),

  open(reply) {
    const hasArguments = new Set<string | undefined>();

    return ({ type, delta, item, item_id, response }) => {
      switch (type) {
        case 'response.output_text.delta':
          return reply.text(delta);
        case 'response.reasoning_text.delta':
        case 'response.reasoning_summary_text.delta':
          return reply.reasoning(delta);
        case 'response.refusal.delta':
          return reply.refusal(delta);
        case 'response.output_item.added':
          if (item?.type === 'function_call') reply.openCall(item.id, { id: item.call_id, name: item.name });
          return;
        case 'response.function_call_arguments.delta':
          hasArguments.add(item_id);
          return reply.callArguments(item_id, delta);
        case 'response.output_item.done':
          // It repeats the arguments, which matters only if they were not streamed.
          if (item && !hasArguments.has(item.id)) reply.callArguments(item.id, item.arguments);
          return;
        case 'response.failed':
          throw providerError(response?.error ?? 'the response failed');
        case 'response.completed':
        case 'response.incomplete': {
          const cause = response?.incomplete_details?.reason;
          const isCut = type === 'response.incomplete' || response?.status === 'incomplete';
          const cutReason = cause === 'content_filter' ? 'filtered' : 'length';
          reply.reason(isCut ? cutReason : 'stop', cause ?? response?.status);
          reply.usage(response?.usage?.input_tokens, response?.usage?.output_tokens);
          return reply.end();
        }
      }
    };
  },
};
