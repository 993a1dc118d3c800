import { stringifyExact } from '../../../core/json/exact.js';
import { parseJson } from '../../../core/json/values.js';
import { TextBuffer } from '../../../common/text-buffer.js';
import { argumentsText, type StreamedCall } from '../reply/streamed-call.js';
import type { Decoder, Reasons } from '../reply/decoder.js';

interface AnthropicUsage {
  input_tokens?: number | null;
  output_tokens?: number | null;
  cache_read_input_tokens?: number | null;
  cache_creation_input_tokens?: number | null;
  output_tokens_details?: { thinking_tokens?: number } | null;
}

interface Citation {
  url?: string;
  title?: string | null;
}

interface Block {
  type: string;
  id?: string;
  name?: string;
  input?: unknown;
  text?: string;
  thinking?: string;
  signature?: string;
  citations?: Citation[] | null;
  tool_use_id?: string;
  content?: unknown;
  caller?: { type?: string };
}

interface Delta {
  container?: { id?: string } | null;
  text?: string;
  thinking?: string;
  signature?: string;
  partial_json?: string;
  citation?: Citation;
  /** Of a `compaction` block, which is Anthropic's own summary of the conversation. */
  content?: unknown;
  encrypted_content?: string | null;
  stop_reason?: string | null;
  stop_details?: { explanation?: string } | null;
}

interface Payload {
  type?: string;
  index?: number;
  message?: { usage?: AnthropicUsage; content?: Block[] } & Pick<Delta, 'stop_reason' | 'container'>;
  content_block?: Block;
  delta?: Delta;
  usage?: AnthropicUsage;
}

const REASONS: Reasons = {
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  pause_turn: 'length',
  tool_use: 'toolCall',
  refusal: 'filtered',
  schema_enforcement_failed: 'error',
};

/** A block that must go back as it came: thinking, or the call or result of a tool that Anthropic runs. */
class KeptBlock {
  readonly #block: Block;
  readonly #thinking = new TextBuffer();
  readonly #json = new TextBuffer();

  constructor(block: Block) {
    this.#block = JSON.parse(stringifyExact(block)) as Block;
  }

  add({ thinking, signature, partial_json: json, content, encrypted_content }: Delta): void {
    if (typeof content === 'string')
      this.#block.content = `${(this.#block.content as string | null) ?? ''}${content}`;
    if (encrypted_content) Object.assign(this.#block, { encrypted_content });
    if (thinking) this.#thinking.append(thinking);
    if (json) this.#json.append(json);
    if (signature) this.#block.signature = (this.#block.signature ?? '') + signature;
  }

  /** Undefined if Anthropic would not take it back. */
  whole(): Block | undefined {
    const block = this.#block;
    if (block.type === 'thinking')
      return block.signature
        ? { ...block, thinking: (block.thinking ?? '') + this.#thinking.text }
        : undefined;
    return this.#json.isEmpty ? block : { ...block, input: parseJson(this.#json.text) ?? {} };
  }
}

export const anthropic: Decoder<Payload> = {
  recognises: ({ type }) =>
    type === 'message_start' || type === 'content_block_start' || type === 'content_block_delta',

  open(reply) {
    const calls = new Map<number | undefined, StreamedCall>();
    const kept = new Map<number | undefined, KeptBlock>();
    const serverCalls = new Map<string | undefined, Block>();
    const counts: AnthropicUsage = {};
    let containerId: string | undefined;

    const readUsage = (usage: AnthropicUsage | undefined): void => {
      for (const [name, count] of Object.entries<unknown>({ ...usage }))
        if (count !== null) Object.assign(counts, { [name]: count });
      const {
        input_tokens: input,
        cache_read_input_tokens: cachedTokens,
        cache_creation_input_tokens: cacheWriteTokens,
      } = counts;
      reply.usage({
        inputTokens: input === undefined ? input : input! + (cachedTokens ?? 0) + (cacheWriteTokens ?? 0),
        outputTokens: counts.output_tokens,
        cachedTokens,
        cacheWriteTokens,
        reasoningTokens: counts.output_tokens_details?.thinking_tokens,
      });
    };

    const stopBlock = (index: number | undefined): void => {
      calls.get(index)?.complete('');
      const block = kept.get(index)?.whole();
      kept.delete(index);
      if (!block) return;
      // A summary is plain text, which stands whatever came before it.
      reply.keep('anthropic', block, block.type !== 'compaction' || Boolean(block.signature));
      if (block.id) serverCalls.set(block.id, block);
      if (!block.tool_use_id) return;
      const { name = block.type.replace(/_tool_result$/, ''), input } =
        serverCalls.get(block.tool_use_id) ?? {};
      reply.providerCall(block.tool_use_id, name, input, block.content);
    };
    const stopKeptBlocks = (): void => [...kept.keys()].forEach(stopBlock);
    reply.beforeEnd = stopKeptBlocks;

    const startBlock = (index: number | undefined, block: Block): void => {
      stopKeptBlocks();
      calls.delete(index);
      for (const { url, title } of Array.isArray(block.citations) ? block.citations : [])
        reply.source(url, title);
      if (block.type === 'text') return reply.text(block.text);
      if (block.type !== 'tool_use') {
        kept.set(index, new KeptBlock(block));
        return reply.reasoning(block.thinking);
      }
      if (block.caller && block.caller.type !== 'direct')
        reply.keep('anthropic', { callId: block.id, caller: block.caller });
      const call = reply.openCall(block);
      calls.set(index, call);
      call.sendName();
      call.setProvisional(argumentsText(block.input));
    };

    const readContainer = ({ container }: Delta = {}): void => {
      if (!container?.id || container.id === containerId) return;
      containerId = container.id;
      reply.keep('anthropic', { container: containerId }, false);
    };

    const readReason = ({ stop_reason: reason, stop_details: details }: Delta = {}): void => {
      if (reason) reply.reason(REASONS[reason] ?? 'stop', reason);
      if (reason === 'refusal') reply.refusal(details?.explanation);
    };

    return ({ type, index, message, content_block: block, delta, usage }) => {
      switch (type) {
        case 'content_block_delta':
          if (delta?.text !== undefined) return reply.text(delta.text);
          reply.source(delta?.citation?.url, delta?.citation?.title);
          reply.reasoning(delta?.thinking);
          calls.get(index)?.append(delta?.partial_json);
          return delta && kept.get(index)?.add(delta);
        case 'content_block_start':
          return block && startBlock(index, block);
        case 'content_block_stop':
          return stopBlock(index);
        case 'message_start':
          readUsage(message?.usage);
          readContainer(message);
          // A reply that goes on from a server's tool can come whole, here.
          for (const [at, whole] of message?.content?.entries() ?? []) {
            startBlock(at, whole);
            stopBlock(at);
          }
          return readReason(message);
        case 'message_delta':
          readUsage(usage);
          readContainer(delta);
          return readReason(delta);
        case 'message_stop':
          return reply.end();
      }
    };
  },
};
