import { TextBuffer } from '../../../common/text-buffer.js';
import type { Decoder, Reasons } from '../reply/decoder.js';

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

  open(reply) {
    const thinking = new TextBuffer();
    return (payload) => {
      const { message, done_reason } = payload;
      const thought = message?.thinking ?? payload.thinking;
      if (thought) thinking.append(thought);
      reply.reasoning(thought);
      reply.text(message?.content ?? payload.response);
      for (const { id, function: call } of message?.tool_calls ?? []) {
        if (!thinking.isEmpty) reply.keep('ollama', { thinking: thinking.take() }, false);
        reply.wholeCall({ id, name: call.name }, call.arguments);
      }
      if (!payload.done) return;
      reply.usage({ inputTokens: payload.prompt_eval_count, outputTokens: payload.eval_count });
      reply.reason(REASONS[done_reason ?? ''] ?? 'stop', done_reason);
      reply.end();
    };
  },
};
