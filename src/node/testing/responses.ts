import type { FinishChunk, FunctionTool, Message, ModelChunk, NativeCall } from '../../protocol/model.js';
import type { ServedApi } from './served-api.js';

type Content = string | { text?: string }[];
type Fields = Record<string, unknown>;

interface InputItem {
  type?: string;
  role?: string;
  content?: Content;
  call_id: string;
  name: string;
  arguments: string;
  output?: Content;
}

interface Body {
  instructions?: string;
  input?: string | InputItem[];
  tools?: (FunctionTool['function'] & { type: string })[];
}

function textOf(content: Content = ''): string {
  return typeof content === 'string' ? content : content.map(({ text = '' }) => text).join('');
}

function toMessages(input: string | InputItem[]): Message[] {
  if (typeof input === 'string') return [{ role: 'user', content: input }];
  const messages: Message[] = [];
  const calls = new Map<string, NativeCall>();
  for (const { type, role, content, call_id: id, name, arguments: json, output } of input) {
    if (role) messages.push({ role, content: textOf(content) });
    else if (type === 'function_call_output')
      messages.push({ role: 'tool', content: textOf(output), toolCall: calls.get(id) });
    else if (type === 'function_call') {
      const call = { id, name, arguments: json };
      calls.set(id, call);
      if (messages.at(-1)?.role !== 'assistant') messages.push({ role: 'assistant', content: '' });
      (messages.at(-1)!.toolCalls ??= []).push(call);
    }
  }
  return messages;
}

/** How one kind of output item streams. */
interface ItemKind {
  /** Its `delta` and `done` events are named after this, and `done` has the whole text in `field`. */
  event: string;
  field: string;
  /** For an item whose text is in a part: the name of the part's events, and the field that says which part it is. */
  part?: { event: string; position: Fields; of(text: string): Fields };
  /** The item's own fields, given its text, or none when it opens. */
  fields(text?: string): Fields;
}

const outputText = (text: string): Fields => ({ type: 'output_text', text, annotations: [] });
const summaryText = (text: string): Fields => ({ type: 'summary_text', text });

const MESSAGE: ItemKind = {
  event: 'output_text',
  field: 'text',
  part: { event: 'content_part', position: { content_index: 0 }, of: outputText },
  fields: (text) => ({ type: 'message', role: 'assistant', content: text ? [outputText(text)] : [] }),
};

const REASONING: ItemKind = {
  event: 'reasoning_summary_text',
  field: 'text',
  part: { event: 'reasoning_summary_part', position: { summary_index: 0 }, of: summaryText },
  fields: (text) => ({ type: 'reasoning', summary: text ? [summaryText(text)] : [] }),
};

function functionCall(call_id: string, name: string): ItemKind {
  return {
    event: 'function_call_arguments',
    field: 'arguments',
    fields: (json = '') => ({ type: 'function_call', call_id, name, arguments: json }),
  };
}

const INCOMPLETE: Partial<Record<FinishChunk['reason'], string>> = {
  length: 'max_output_tokens',
  filtered: 'content_filter',
};

/** Writes one reply as the events of the Responses API. Its ids are unique among a server's replies. */
class ResponseEncoder {
  readonly #index: number;
  readonly #output: Fields[] = [];
  #open: { kind: ItemKind; id: string; text: string } | undefined;
  #frames = '';
  #sequence = 0;

  constructor(index: number) {
    this.#index = index;
    this.#send('created', { response: this.#response('in_progress') });
  }

  encode(chunk: ModelChunk): string {
    if (chunk.type === 'text' || chunk.type === 'reasoning') {
      const kind = chunk.type === 'text' ? MESSAGE : REASONING;
      if (this.#open?.kind !== kind) this.#openItem(kind);
      this.#append(chunk.text);
    } else if (chunk.type === 'toolCall') {
      if (chunk.name) this.#openItem(functionCall(`call_${this.#index}_${chunk.index}`, chunk.name));
      this.#append(chunk.arguments);
    } else if (chunk.type === 'finish') this.#finish(chunk);
    const frames = this.#frames;
    this.#frames = '';
    return frames;
  }

  #send(name: string, fields: Fields): void {
    const type = `response.${name}`;
    this.#frames += `event: ${type}\ndata: ${JSON.stringify({ type, sequence_number: this.#sequence++, ...fields })}\n\n`;
  }

  #sendOfItem(name: string, fields: Fields): void {
    const { id, kind } = this.#open!;
    this.#send(name, { item_id: id, output_index: this.#output.length, ...kind.part?.position, ...fields });
  }

  #response(status: string): Fields {
    return {
      id: `resp_${this.#index}`,
      object: 'response',
      created_at: 0,
      model: 'scripted',
      status,
      output: this.#output,
    };
  }

  #openItem(kind: ItemKind): void {
    this.#closeItem('completed');
    const output_index = this.#output.length;
    const id = `item_${this.#index}_${output_index}`;
    this.#open = { kind, id, text: '' };
    this.#send('output_item.added', { output_index, item: { id, status: 'in_progress', ...kind.fields() } });
    if (kind.part) this.#sendOfItem(`${kind.part.event}.added`, { part: kind.part.of('') });
  }

  #append(delta: string): void {
    if (!delta || !this.#open) return;
    this.#open.text += delta;
    this.#sendOfItem(`${this.#open.kind.event}.delta`, { delta });
  }

  #closeItem(status: string): void {
    if (!this.#open) return;
    const { kind, id, text } = this.#open;
    const item = { id, status, ...kind.fields(text) };
    this.#sendOfItem(`${kind.event}.done`, { [kind.field]: text });
    if (kind.part) this.#sendOfItem(`${kind.part.event}.done`, { part: kind.part.of(text) });
    this.#send('output_item.done', { output_index: this.#output.length, item });
    this.#output.push(item);
    this.#open = undefined;
  }

  #finish({
    reason,
    usage: { inputTokens, outputTokens } = { inputTokens: 0, outputTokens: 0 },
  }: FinishChunk): void {
    const cause = INCOMPLETE[reason];
    const status = cause ? 'incomplete' : 'completed';
    this.#closeItem(status);
    const usage = {
      input_tokens: inputTokens,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: outputTokens,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: inputTokens + outputTokens,
    };
    this.#send(status, {
      response: { ...this.#response(status), incomplete_details: cause ? { reason: cause } : null, usage },
    });
  }
}

export const responses: ServedApi<Body> = {
  toRequest: ({ instructions, input = [], tools }) => ({
    messages: [...(instructions ? [{ role: 'system', content: instructions }] : []), ...toMessages(input)],
    tools: tools
      ?.filter(({ type }) => type === 'function')
      .map(({ name, description, parameters }) => ({
        type: 'function',
        function: { name, description, parameters },
      })),
  }),
  encoder(index) {
    const encoder = new ResponseEncoder(index);
    return (chunk) => encoder.encode(chunk);
  },
};
