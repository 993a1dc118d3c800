// Replies as providers stream them. Each gives `open`, one frame of `tokens` for each token, and `close`,
// and a content `type` if it is not SSE.
// A reply is `{ text: [token] }` or `{ calls: [{ name, tokens }] }`.

const data = (payload) => `data: ${JSON.stringify(payload)}\n\n`;
const event = (payload) => `event: ${payload.type}\n${data(payload)}`;

/** OpenAI pads each event with a random string, so that its size gives nothing away. */
const padding = () =>
  Math.random()
    .toString(36)
    .slice(2, 3 + Math.random() * 10);

function chatFrame(delta, finish_reason = null) {
  return data({
    id: 'chatcmpl-0123456789abcdefghijklmnopqrs',
    object: 'chat.completion.chunk',
    created: 1_790_000_000,
    model: 'bench-model-2026-01-01',
    service_tier: 'default',
    system_fingerprint: 'fp_0123456789',
    choices: [{ index: 0, delta, logprobs: null, finish_reason }],
    usage: null,
    obfuscation: padding(),
  });
}

function chat({ text = [], calls = [] }) {
  const callFrames = calls.flatMap(({ name, tokens }, index) =>
    tokens.map((json, at) => {
      const opening = { index, id: `call_${index}`, type: 'function', function: { name, arguments: json } };
      return chatFrame({ tool_calls: [at ? { index, function: { arguments: json } } : opening] });
    }),
  );
  return {
    open: chatFrame({ role: 'assistant', content: '' }),
    tokens: [...text.map((content) => chatFrame({ content })), ...callFrames],
    close: `${chatFrame({}, calls.length ? 'tool_calls' : 'stop')}data: [DONE]\n\n`,
  };
}

function anthropic({ text, calls = [] }) {
  const block = (index, content_block, deltas) =>
    deltas.map((delta, at) => {
      const start = at === 0 ? event({ type: 'content_block_start', index, content_block }) : '';
      const stop = at === deltas.length - 1 ? event({ type: 'content_block_stop', index }) : '';
      return start + event({ type: 'content_block_delta', index, delta }) + stop;
    });
  const callBlock = ({ name, tokens }, index) => {
    const deltas = tokens.map((partial_json) => ({ type: 'input_json_delta', partial_json }));
    return block(index, { type: 'tool_use', id: `toolu_${index}`, name, input: {} }, deltas);
  };
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = {
    id: `msg_${padding()}`,
    type: 'message',
    role: 'assistant',
    model: 'm',
    content: [],
    usage,
  };
  const ending = { stop_reason: text ? 'end_turn' : 'tool_use', stop_sequence: null };
  return {
    open: event({ type: 'message_start', message }),
    tokens: text
      ? block(
          0,
          { type: 'text', text: '' },
          text.map((token) => ({ type: 'text_delta', text: token })),
        )
      : calls.flatMap(callBlock),
    close: event({ type: 'message_delta', delta: ending, usage }) + event({ type: 'message_stop' }),
  };
}

function responses({ text, calls = [] }) {
  let sequence = 0;
  const next = (type, fields) => event({ type: `response.${type}`, sequence_number: sequence++, ...fields });
  const response = { id: 'resp_0123456789abcdef', created_at: 1_790_000_000, model: 'm', output: [] };
  const output = [];
  const framesOfItem = (opened, whole, type, deltas) => {
    const output_index = output.push({ ...opened, ...whole, status: 'completed' }) - 1;
    const place = { item_id: opened.id, output_index, content_index: 0 };
    return deltas.map((delta, at) => {
      const start = at === 0 ? next('output_item.added', { output_index, item: opened }) : '';
      const frame = next(`${type}.delta`, { ...place, delta, logprobs: [], obfuscation: padding() });
      const isLast = at === deltas.length - 1;
      return start + frame + (isLast ? next('output_item.done', { output_index, item: output.at(-1) }) : '');
    });
  };
  const message = () => {
    const id = 'msg_0123456789abcdef0123456789abcdef0123456789abcdef';
    const content = [{ type: 'output_text', text: text.join(''), annotations: [] }];
    return framesOfItem(
      { id, type: 'message', role: 'assistant', content: [] },
      { content },
      'output_text',
      text,
    );
  };
  const call = ({ name, tokens }, index) => {
    const item = { id: `fc_${index}`, type: 'function_call', call_id: `call_${index}`, name, arguments: '' };
    return framesOfItem(item, { arguments: tokens.join('') }, 'function_call_arguments', tokens);
  };
  const usage = { input_tokens: 1, output_tokens: 1 };
  return {
    open: next('created', { response }),
    tokens: text ? message() : calls.flatMap(call),
    close: next('completed', { response: { ...response, status: 'completed', output, usage } }),
  };
}

/** For wires that send a call in one piece: nothing, until its last token. */
const wholeCalls = (calls, frameOf) =>
  calls.flatMap(({ name, tokens }) => [
    ...Array(tokens.length - 1).fill(''),
    frameOf(name, JSON.parse(tokens.join(''))),
  ]);

function gemini({ text, calls }) {
  const frame = (part, rest) =>
    data({ candidates: [{ content: { role: 'model', parts: [part] }, ...rest }] });
  return {
    open: '',
    tokens:
      text?.map((token) => frame({ text: token })) ??
      wholeCalls(calls, (name, args) => frame({ functionCall: { name, args } })),
    close: frame({ text: '' }, { finishReason: 'STOP' }),
  };
}

function ollama({ text, calls }) {
  const line = (fields, rest) => {
    const message = { role: 'assistant', content: '', ...fields };
    return `${JSON.stringify({ model: 'm', created_at: '2026-01-01T00:00:00Z', message, done: false, ...rest })}\n`;
  };
  return {
    type: 'application/x-ndjson',
    open: '',
    tokens:
      text?.map((content) => line({ content })) ??
      wholeCalls(calls, (name, args) => line({ tool_calls: [{ function: { name, arguments: args } }] })),
    close: line({}, { done: true, done_reason: 'stop' }),
  };
}

export const WIRES = {
  'OpenAI Chat': chat,
  Anthropic: anthropic,
  'OpenAI Responses': responses,
  Gemini: gemini,
  Ollama: ollama,
};

export function framesOf(wire, reply) {
  const { open, tokens, close } = WIRES[wire](reply);
  return [open, ...tokens, close];
}

/** A response from memory, which gives one of `reads` each time that it is asked. */
export function responseOf(reads) {
  let next = 0;
  const pull = (controller) => (next < reads.length ? controller.enqueue(reads[next++]) : controller.close());
  return new Response(new ReadableStream({ pull }), { headers: { 'content-type': 'text/event-stream' } });
}
