import { malformed, providerError } from '../errors.js';
import type { ReplyWriter } from '../reply/reply-writer.js';
import { argumentsText, type StreamedCall } from '../reply/streamed-call.js';
import type { Decoder } from '../reply/decoder.js';
import { type ServerItem, HostedTools } from './hosted-tools.js';

interface Item extends ServerItem {
  call_id?: string;
  /** A custom tool's text. */
  input?: string;
  phase?: string | null;
  summary?: unknown[];
  content?: unknown[] | null;
  encrypted_content?: string | null;
}

interface Payload {
  type?: string;
  sequence_number?: number;
  delta?: string;
  arguments?: unknown;
  item_id?: string;
  output_index?: number;
  summary_index?: number;
  item?: Item;
  annotation?: { url?: string; title?: string };
  response?: {
    status?: string;
    error?: unknown;
    output?: Item[] | null;
    incomplete_details?: { reason?: string } | null;
    usage?: {
      input_tokens?: number;
      output_tokens?: number;
      input_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
      output_tokens_details?: { reasoning_tokens?: number } | null;
    } | null;
  };
}

/** Finds the call that an event is about. Some servers change an item's id from event to event, and some give no index. */
class ResponseCalls {
  readonly #reply: ReplyWriter;
  readonly #byKey = new Map<string | number | undefined, StreamedCall>();
  readonly #unfinished = new Set<StreamedCall>();

  constructor(reply: ReplyWriter) {
    this.#reply = reply;
  }

  /** For an event that holds arguments and does not name their call. */
  find({ item_id, output_index }: Payload, isClosing = false): StreamedCall {
    const keyed = this.#byKey.get(item_id) ?? this.#byKey.get(output_index);
    if (keyed) return keyed;
    const growing = [...this.#unfinished].filter((call) => !call.isWhole);
    const [only, rival] = growing.length || !isClosing ? growing : [...this.#unfinished].slice(-1);
    if (rival) throw malformed('A fragment of arguments could belong to more than one tool call');
    return this.#register(only ?? this.#open(), item_id, output_index);
  }

  /** For an event that holds the item. */
  name(item: Item, index: number | undefined, isClosing: boolean): StreamedCall {
    const keyed = [item.call_id, item.id, index].map((key) => this.#byKey.get(key));
    const call =
      keyed.find(
        (known) =>
          known && (!known.name || known.id === item.call_id || (isClosing && known.name === item.name)),
      ) ?? this.#open();
    call.id ??= item.call_id;
    call.name ||= item.name ?? '';
    call.sendName();
    if (isClosing) this.#unfinished.delete(call);
    return this.#register(call, item.call_id, item.id, index);
  }

  #open(): StreamedCall {
    const call = this.#reply.openCall();
    this.#unfinished.add(call);
    return call;
  }

  #register(call: StreamedCall, ...keys: (string | number | undefined)[]): StreamedCall {
    for (const key of keys) if (key !== undefined) this.#byKey.set(key, call);
    return call;
  }
}

/** A custom tool takes text, which streams as the one argument `input`. */
function customArguments(text: string, isFirst: boolean): string {
  return (isFirst ? '{"input":"' : '') + JSON.stringify(text).slice(1, -1);
}

function readEnd(reply: ReplyWriter, { type, response }: Payload): void {
  const { usage, status, incomplete_details: details } = response ?? {};
  reply.usage({
    inputTokens: usage?.input_tokens,
    outputTokens: usage?.output_tokens,
    cachedTokens: usage?.input_tokens_details?.cached_tokens,
    cacheWriteTokens: usage?.input_tokens_details?.cache_write_tokens,
    reasoningTokens: usage?.output_tokens_details?.reasoning_tokens,
  });
  if (type === 'response.failed') throw providerError(response?.error ?? 'the response failed');
  const isCut = type === 'response.incomplete' || status === 'incomplete';
  const cutReason = details?.reason === 'content_filter' ? 'filtered' : 'length';
  reply.reason(isCut ? cutReason : 'stop', details?.reason ?? status);
  reply.end();
}

/** An id is left out: it is optional, and would oblige the request to hold the item that followed, by its id too. */
function keepReasoning(reply: ReplyWriter, { type, summary = [], content, encrypted_content }: Item): void {
  if (encrypted_content) reply.keep('openai-responses', { type, summary, encrypted_content });
  else if (content?.length) reply.keep('openai-responses', { type, summary, content }, false);
}

export const openaiResponses: Decoder<Payload> = {
  recognises: ({ type }) => typeof type === 'string' && type.startsWith('response.'),

  open(reply) {
    const calls = new ResponseCalls(reply);
    const hostedTools = new HostedTools(reply);
    const customCalls = new Set<string | undefined>();
    const numbers = new Set<number>();
    let isCommentary = false;
    let lastSummary: string | undefined;

    const openCustomCall = (item: Item, index: number | undefined, isClosing: boolean): StreamedCall => {
      if (!customCalls.has(item.call_id)) reply.keep('openai-responses', { customCall: item.call_id }, false);
      customCalls.add(item.call_id);
      return calls.name(item, index, isClosing);
    };

    const closeCall = (item: Item, index: number | undefined): void => {
      if (item.type === 'function_call')
        calls.name(item, index, true).complete(argumentsText(item.arguments));
      // Only the closing brace says that the text is whole, so a call that was cut gets none.
      else if (item.type === 'custom_tool_call' && item.status !== 'incomplete')
        openCustomCall(item, index, true).complete(JSON.stringify({ input: item.input ?? '' }));
    };

    const readSummary = ({ delta, output_index, summary_index }: Payload): void => {
      const summary = `${output_index} ${summary_index}`;
      if (!delta) return;
      reply.reasoning(lastSummary === undefined || lastSummary === summary ? delta : `\n\n${delta}`);
      lastSummary = summary;
    };

    return (payload) => {
      const { type, sequence_number: number, delta, item, output_index: index } = payload;
      // Servers that do not count give every event 0.
      if (number && numbers.size === numbers.add(number).size) return;
      switch (type) {
        case 'response.output_text.delta':
          return reply.text(delta, isCommentary);
        case 'response.reasoning_text.delta':
          return reply.reasoning(delta);
        case 'response.reasoning_summary_text.delta':
          return readSummary(payload);
        case 'response.refusal.delta':
          return reply.refusal(delta);
        case 'response.function_call_arguments.delta':
          return calls.find(payload).append(delta);
        case 'response.function_call_arguments.done':
          return calls.find(payload, true).complete(argumentsText(payload.arguments));
        case 'response.custom_tool_call_input.delta': {
          const call = calls.find(payload);
          return call.append(customArguments(delta ?? '', call.isBlank));
        }
        case 'response.output_text.annotation.added':
          return reply.source(payload.annotation?.url, payload.annotation?.title);
        case 'response.output_item.added':
          if (item?.type === 'custom_tool_call') openCustomCall(item, index, false);
          if (item?.type === 'function_call')
            calls.name(item, index, false).setProvisional(argumentsText(item.arguments));
          if (item?.type !== 'message') return;
          isCommentary = item.phase === 'commentary';
          return item.phase ? reply.keep('openai-responses', { phase: item.phase }, false) : undefined;
        case 'response.output_item.done':
          if (!item) return;
          closeCall(item, index);
          return item.type === 'reasoning' ? keepReasoning(reply, item) : hostedTools.read(item);
        case 'response.completed':
          for (const [at, last] of payload.response?.output?.entries() ?? []) closeCall(last, at);
          return readEnd(reply, payload);
        case 'response.incomplete':
        case 'response.failed':
          return readEnd(reply, payload);
      }
    };
  },
};
