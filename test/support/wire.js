// Each provider's stream for a reply `{ reasoning, text, call, isCut }`, where `text` and `call.arguments` are pieces.

export const data = (payload) => `data: ${JSON.stringify(payload)}\n\n`;
export const named = (payload) => `event: ${payload.type}\n${data(payload)}`;

export const chatDelta = (delta, finish_reason = null) =>
  data({ choices: [{ index: 0, delta, finish_reason }] });
export const chatText = (content) => chatDelta({ content });
export const chatEnd = (reason = 'stop') => `${chatDelta({}, reason)}data: [DONE]\n\n`;

function openaiChat({ reasoning, text = [], call, isCut }) {
  const fragment = (fields) => chatDelta({ tool_calls: [{ index: 0, ...fields }] });
  return [
    chatDelta({ role: 'assistant', content: '' }),
    reasoning && chatDelta({ reasoning_content: reasoning }),
    text.map(chatText),
    call && fragment({ id: 'c1', type: 'function', function: { name: call.name, arguments: '' } }),
    call?.arguments.map((piece) => fragment({ function: { arguments: piece } })),
    chatDelta({}, isCut ? 'length' : call ? 'tool_calls' : 'stop'),
    data({ choices: [], usage: { prompt_tokens: 11, completion_tokens: 7 } }),
    'data: [DONE]\n\n',
  ];
}

function openaiResponses({ reasoning, text = [], call, isCut }) {
  const status = isCut ? 'incomplete' : 'completed';
  const item = call && { type: 'function_call', id: 'f1', call_id: 'c1', name: call.name };
  const usage = { input_tokens: 11, output_tokens: 7 };
  return [
    named({ type: 'response.created', response: { status: 'in_progress' } }),
    named({ type: 'response.not_yet_invented', delta: 'ignored' }),
    reasoning && named({ type: 'response.reasoning_summary_text.delta', delta: reasoning }),
    text.map((delta) => named({ type: 'response.output_text.delta', delta })),
    call && named({ type: 'response.output_item.added', item }),
    call?.arguments.map((delta) =>
      named({ type: 'response.function_call_arguments.delta', item_id: 'f1', delta }),
    ),
    call &&
      named({ type: 'response.output_item.done', item: { ...item, arguments: call.arguments.join('') } }),
    named({ type: `response.${status}`, response: { status, usage } }),
  ];
}

function anthropic({ reasoning, text = [], call, isCut }) {
  const delta = (index, fields) => named({ type: 'content_block_delta', index, delta: fields });
  const stop_reason = isCut ? 'max_tokens' : call ? 'tool_use' : 'end_turn';
  return [
    named({ type: 'message_start', message: { usage: { input_tokens: 11, output_tokens: 1 } } }),
    named({ type: 'ping' }),
    reasoning && delta(0, { type: 'thinking_delta', thinking: reasoning }),
    text.map((piece) => delta(1, { type: 'text_delta', text: piece })),
    call &&
      named({
        type: 'content_block_start',
        index: 2,
        content_block: { type: 'tool_use', id: 'c1', name: call.name },
      }),
    call?.arguments.map((piece) => delta(2, { type: 'input_json_delta', partial_json: piece })),
    named({ type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 7 } }),
    named({ type: 'message_stop' }),
  ];
}

function gemini({ reasoning, text = [], call, isCut }) {
  const part = (fields) => data({ candidates: [{ content: { parts: [fields] } }] }).replaceAll('\n', '\r\n');
  return [
    reasoning && part({ text: reasoning, thought: true }),
    text.map((piece) => part({ text: piece })),
    call &&
      part({
        functionCall: { name: call.name, args: JSON.parse(call.arguments.join('')) },
        thoughtSignature: 'sig',
      }),
    data({
      candidates: [{ finishReason: isCut ? 'MAX_TOKENS' : 'STOP' }],
      usageMetadata: { promptTokenCount: 11, candidatesTokenCount: 7 },
    }),
  ];
}

function ollama({ reasoning, text = [], call, isCut }) {
  const line = (message, rest) => `${JSON.stringify({ model: 'm', message, done: false, ...rest })}\n`;
  return [
    reasoning && line({ thinking: reasoning }),
    text.map((content) => line({ content })),
    call &&
      line({
        tool_calls: [{ function: { name: call.name, arguments: JSON.parse(call.arguments.join('')) } }],
      }),
    line(
      { content: '' },
      { done: true, done_reason: isCut ? 'length' : 'stop', prompt_eval_count: 11, eval_count: 7 },
    ),
  ];
}

const WRITERS = { 'openai-chat': openaiChat, 'openai-responses': openaiResponses, anthropic, gemini, ollama };

export const PROVIDERS = Object.keys(WRITERS);
export const bodyOf = (provider, reply) => WRITERS[provider](reply).flat().filter(Boolean).join('');
