// Replies as providers stream them. Each gives `open`, one frame of `tokens` for each token, and `close`.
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

function responses({ text }) {
  let sequence = 0;
  const next = (type, fields) => event({ type: `response.${type}`, sequence_number: sequence++, ...fields });
  const response = { id: 'resp_0123456789abcdef', created_at: 1_790_000_000, model: 'm' };
  const item = {
    id: 'msg_0123456789abcdef0123456789abcdef0123456789abcdef',
    type: 'message',
    role: 'assistant',
  };
  const place = { item_id: item.id, output_index: 0, content_index: 0 };
  const whole = { ...item, content: [{ type: 'output_text', text: text.join(''), annotations: [] }] };
  const usage = { input_tokens: 1, output_tokens: 1 };
  return {
    open:
      next('created', { response }) +
      next('output_item.added', { output_index: 0, item: { ...item, content: [] } }),
    tokens: text.map((delta) =>
      next('output_text.delta', { ...place, delta, logprobs: [], obfuscation: padding() }),
    ),
    close:
      next('output_item.done', { output_index: 0, item: whole }) +
      next('completed', { response: { ...response, usage } }),
  };
}

export const WIRES = { 'OpenAI Chat': chat, Anthropic: anthropic, 'OpenAI Responses': responses };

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
