import { providerError } from '../errors.js';
import type { Decoder, Reasons } from './decoder.js';

interface Part {
  text?: string;
  thinking?: Part[];
}

interface Delta {
  /** Mistral sends an array. */
  content?: string | Part[] | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  refusal?: string | null;
  tool_calls?: { index?: number; id?: string; function?: { name?: string; arguments?: string } }[] | null;
}

interface Usage {
  prompt_tokens?: number;
  completion_tokens?: number;
}

interface Payload {
  choices?: { index?: number; delta?: Delta; finish_reason?: string | null; error?: unknown }[];
  usage?: Usage | null;
  x_groq?: { usage?: Usage; error?: unknown };
}

const REASONS: Reasons = {
  length: 'length',
  model_length: 'length',
  tool_calls: 'toolCall',
  function_call: 'toolCall',
  content_filter: 'filtered',
  error: 'error',
  abort: 'error',
  aborted: 'error',
  insufficient_system_resource: 'error',
};

export const openaiChat: Decoder<Payload> = {
  recognises: (payload) => Array.isArray(payload.choices),

  open(reply) {
    /** The call last opened at each index. Some servers send no index, or the same one for every call. */
    const openCalls = new Map<number | undefined, { id?: string }>();

    const readDelta = ({ content, reasoning_content, reasoning, refusal, tool_calls }: Delta): void => {
      reply.reasoning(reasoning_content || reasoning);
      if (Array.isArray(content)) {
        for (const part of content) {
          for (const thinking of part.thinking ?? []) reply.reasoning(thinking.text);
          reply.text(part.text);
        }
      } else {
        reply.text(content);
      }
      reply.refusal(refusal);
      if (!tool_calls) return;
      for (const { index, id, function: call } of tool_calls) {
        const open = openCalls.get(index);
        const isAnother = !open || (id ? id !== open.id : index === undefined);
        if (call?.name && isAnother) {
          const opened = { id, name: call.name };
          openCalls.set(index, opened);
          reply.openCall(opened, opened, call.arguments);
        } else {
          reply.callArguments(open, call?.arguments);
        }
      }
    };

    return ({ choices, usage, x_groq }) => {
      const choice = choices?.find(({ index }) => !index);
      const error = x_groq?.error ?? choice?.error;
      if (error) throw providerError(error);
      if (choice?.delta) readDelta(choice.delta);
      if (choice?.finish_reason) reply.reason(REASONS[choice.finish_reason] ?? 'stop', choice.finish_reason);
      const tokens = usage ?? x_groq?.usage;
      if (tokens) reply.usage(tokens.prompt_tokens, tokens.completion_tokens);
    };
  },
};
