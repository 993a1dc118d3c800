import type { Decoder, Reasons } from './decoder.js';

interface Payload {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function: { name: string; arguments?: unknown } }[];
  };
  /** `/api/generate` has these two in place of `message`. */
  response?: string;
  thinking?: string;
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

const REASONS: Reasons = { length: 'length', load: 'error', unload: 'error' };

export const ollama: Decoder<Payload> = {
  recognises: ({ done }) => typeof done === 'boolean',

  open: (reply) => (payload) => {
    const { message, done_reason } = payload;
    reply.reasoning(message?.thinking ?? payload.thinking);
    reply.text(message?.content ?? payload.response);
    for (const { id, function: call } of message?.tool_calls ?? []) {
      reply.openCall(call, { id, name: call.name }, JSON.stringify(call.arguments ?? {}));
    }
    if (!payload.done) return;
    reply.reason(REASONS[done_reason ?? ''] ?? 'stop', done_reason);
    reply.usage(payload.prompt_eval_count, payload.eval_count);
    reply.end();
  },
};
