import { TextBuffer } from '../../../common/text-buffer.js';
import { providerError } from '../errors.js';
import { addDetail, type ReasoningDetail } from './reasoning-details.js';
import type { Reason, ReplyWriter } from '../reply/reply-writer.js';
import { type CallFragment, ChatCalls } from './calls.js';
import type { Decoder, Reasons } from '../reply/decoder.js';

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
  reasoning_details?: ReasoningDetail[] | null;
  tool_calls?: CallFragment[] | null;
  function_call?: CallFragment['function'] | null;
}

interface ChatUsage {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_cache_hit_tokens?: number;
  num_cached_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  completion_tokens_details?: { reasoning_tokens?: number } | null;
}

interface Payload {
  choices?: { index?: number; delta?: Delta; finish_reason?: string | null; error?: unknown }[];
  usage?: ChatUsage | null;
  x_groq?: { usage?: ChatUsage; error?: unknown };
}

const REASONS: Reasons = {
  tool_calls: 'toolCall',
  function_call: 'toolCall',
  content_filter: 'filtered',
  safety: 'filtered',
  refusal: 'filtered',
  sensitive: 'filtered',
  malformed_function_call: 'malformedCall',
  error: 'error',
  abort: 'error',
  aborted: 'error',
  insufficient_system_resource: 'error',
};

/** Servers spell a token limit in many ways, some of them their upstream's. */
const CUT = /length|max_?(output_|new_|completion_)?tokens?|token_limit|context_window|truncat/;

function reasonOf(word: string): Reason {
  const lower = word.toLowerCase();
  return CUT.test(lower) ? 'length' : (REASONS[lower] ?? 'stop');
}

function readUsage(reply: ReplyWriter, usage: ChatUsage): void {
  const {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: total = 0,
    prompt_tokens_details: prompt,
  } = usage;
  reply.usage({
    inputTokens: input,
    // xAI and Gemini leave reasoning out of the completion's count, but not out of the total.
    outputTokens: input !== undefined && output !== undefined ? Math.max(output, total - input) : output,
    cachedTokens: prompt?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.num_cached_tokens,
    cacheWriteTokens: prompt?.cache_write_tokens,
    reasoningTokens: usage.completion_tokens_details?.reasoning_tokens,
  });
}

/** The reasoning that a server wants back, under the field that it came in. */
class ChatReasoning {
  readonly #reply: ReplyWriter;
  readonly #text = new TextBuffer();
  readonly #details: ReasoningDetail[] = [];
  #field = 'reasoning_content';
  #hasDetails = false;

  constructor(reply: ReplyWriter) {
    this.#reply = reply;
  }

  read({ reasoning_content: content, reasoning, reasoning_details: details }: Delta): void {
    const text = content || reasoning;
    if (text) {
      this.#field = content ? 'reasoning_content' : 'reasoning';
      this.#text.append(text);
      this.#reply.reasoning(text);
    }
    if (!Array.isArray(details)) return;
    for (const detail of details) {
      this.#hasDetails = true;
      addDetail(this.#details, detail);
      if (!text) this.#reply.reasoning(detail.text ?? detail.summary);
    }
  }

  /** Plain reasoning is wanted back only with a reply that made calls. */
  keep(hasCalls: boolean): void {
    const details = this.#details.splice(0);
    const text = this.#text.take();
    const isSigned = details.some(({ signature, data }) => signature || data);
    if (details.length && (hasCalls || isSigned))
      this.#reply.keep('openai-chat', { reasoning_details: details }, isSigned);
    const repeatsDetails = this.#hasDetails && this.#field === 'reasoning';
    if (text && hasCalls && !repeatsDetails) this.#reply.keep('openai-chat', { [this.#field]: text }, false);
  }
}

export const openaiChat: Decoder<Payload> = {
  recognises: (payload) => Array.isArray(payload.choices),

  open(reply) {
    const calls = new ChatCalls(reply);
    const reasoning = new ChatReasoning(reply);
    reply.beforeEnd = (): void => reasoning.keep(reply.calls.length > 0);

    const readCall = (fragment: CallFragment): void => {
      reasoning.keep(true);
      const { extra_content } = fragment;
      // Kept first, so that it is not lost if the step ends at this call.
      if (extra_content)
        reply.keep('openai-chat', { extra_content, callId: fragment.id || reply.calls.at(-1)?.id });
      calls.read(fragment);
    };

    const readDelta = (delta: Delta): void => {
      const { content, tool_calls, function_call } = delta;
      reasoning.read(delta);
      if (Array.isArray(content)) {
        for (const part of content) {
          for (const thinking of part.thinking ?? []) reply.reasoning(thinking.text);
          reply.text(part.text);
        }
      } else {
        reply.text(content);
      }
      reply.refusal(delta.refusal);
      if (tool_calls?.length) tool_calls.forEach(readCall);
      else if (function_call?.name || function_call?.arguments)
        readCall({ index: 0, function: function_call });
      // With no `[DONE]`, only a finish reason that comes last shows that the reply is whole.
      if (content || tool_calls?.length) reply.resume();
    };

    return ({ choices, usage, x_groq }) => {
      const choice = choices?.find(({ index }) => !index);
      const tokens = usage ?? x_groq?.usage;
      if (tokens) readUsage(reply, tokens);
      const error = x_groq?.error ?? choice?.error;
      if (error) throw providerError(error);
      if (choice?.delta) readDelta(choice.delta);
      if (choice?.finish_reason) reply.reason(reasonOf(choice.finish_reason), choice.finish_reason);
    };
  },
};
