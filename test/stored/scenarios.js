// The agents whose pauses are stored in the folders beside this file. A release records them once, with `record.js`.
import { anthropic, defineTool, gemini } from 'stepstream';
import { clientTool } from 'stepstream/adapters';
import { createAgent } from 'stepstream/agents';
import { hermes } from 'stepstream/dialects';
import { scriptedModel } from 'stepstream/testing';

const PIXEL = { type: 'image', url: 'data:image/png;base64,iVBORw0KGgo=' };
const frame = (payload) => `data: ${JSON.stringify(payload)}\n\n`;
const call = (name, input) => ({ name, arguments: JSON.stringify({ input }) });
const hermesCall = (name, input) =>
  `<tool_call>${JSON.stringify({ name, arguments: { input } })}</tool_call>`;

function anthropicReply(...content) {
  const stop_reason = content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
  const message = { content, stop_reason, usage: { input_tokens: 11, output_tokens: 7 } };
  return frame({ type: 'message_start', message }) + frame({ type: 'message_stop' });
}

const thinking = (signature) => ({ type: 'thinking', thinking: 'Let me see.', signature });
const toolUse = (id, name, input) => ({ type: 'tool_use', id, name, input: { input } });
const geminiReply = (...parts) => frame({ candidates: [{ content: { parts }, finishReason: 'STOP' }] });
const geminiCall = (name, input, thoughtSignature) => ({
  functionCall: { name, args: { input } },
  thoughtSignature,
});

const SIGNED_REPLIES = [
  anthropicReply(thinking('first-signature'), toolUse('toolu_1', 'look', 'a')),
  anthropicReply(
    thinking('second-signature'),
    { type: 'redacted_thinking', data: 'redacted-bytes' },
    { type: 'text', text: 'Paying.' },
    toolUse('toolu_2', 'look', 'b'),
    toolUse('toolu_3', 'pay', 'it'),
  ),
];
const SIGNED_ANSWER = anthropicReply(thinking('third-signature'), { type: 'text', text: 'Bought' });

/** `replies` lead up to the pause, and `answer` follows it. */
export const SCENARIOS = {
  labels: {
    options: { labels: {}, nativeTools: false },
    replies: [
      'Action: look\nAction Input: a',
      'Thought: Buy.\nAction: look(b)\nAction: pay(it)\nAction: mail(it)',
    ],
    answer: 'Final Answer: Bought',
  },
  dialect: {
    options: { dialect: hermes(), nativeTools: false },
    replies: [hermesCall('look', 'a'), `Paying. ${hermesCall('pay', 'it')}${hermesCall('mail', 'it')}`],
  },
  anthropic: { client: anthropic, replies: SIGNED_REPLIES, answer: SIGNED_ANSWER },
  'anthropic-latest-round': {
    client: anthropic,
    options: { maxRounds: 2 },
    replies: [
      anthropicReply(toolUse('toolu_a', 'look', 'x')),
      anthropicReply(toolUse('toolu_b', 'look', 'y')),
      ...SIGNED_REPLIES,
    ],
    answer: SIGNED_ANSWER,
  },
  gemini: {
    client: gemini,
    replies: [
      geminiReply(geminiCall('look', 'a', 'first-signature')),
      geminiReply(geminiCall('pay', 'it', 'second-signature'), geminiCall('mail', 'it')),
    ],
    answer: geminiReply({ text: 'Bought', thoughtSignature: 'third-signature' }),
  },
  images: {
    input: [{ role: 'user', content: 'Buy this', parts: [{ type: 'text', text: 'Buy this' }, PIXEL] }],
    replies: [{ toolCalls: [call('photo', 'a')] }, { toolCalls: [call('photo', 'b'), call('pay', 'it')] }],
  },
  'client-tool': {
    replies: [{ toolCalls: [call('look', 'a'), call('locate', 'me')] }],
    decision: { result: { city: 'Oslo' } },
  },
  'unclosed-input': {
    replies: [{ toolCalls: [call('pay', 'it'), { name: 'mail', arguments: '{"input": "hal' }] }],
  },
  'past-the-limit': {
    options: { maxActions: 2 },
    replies: [{ toolCalls: [call('look', 'a'), call('pay', 'it'), call('mail', 'it')] }],
  },
};

/** The scenario's agent, whose model gives `replies`. `ran` lists the tools' calls, and `asked` each request's messages. */
export function agentFor({ client, options }, replies) {
  const ran = [];
  const asked = [];
  const tool = (name, flags, result = `${name} done`) =>
    defineTool({
      name,
      description: '',
      ...flags,
      execute: (input) => ran.push(`${name} ${input}`) && result,
    });
  const tools = [
    tool('look', { sideEffects: false }),
    tool('photo', { sideEffects: false }, [{ type: 'text', text: 'A photo' }, PIXEL]),
    tool('pay', { sensitive: true }),
    tool('mail', { sideEffects: true }),
    clientTool({ name: 'locate', description: '' }),
  ];
  const fetch = async (_url, init) => {
    const { messages, contents } = JSON.parse(init.body);
    return new Response(replies[asked.push(messages ?? contents) - 1]);
  };
  const scripted = scriptedModel(replies);
  const model = client
    ? client({ model: 'm', baseUrl: 'http://127.0.0.1:1', fetch })
    : (request) => asked.push(request.messages) && scripted(request);
  return { agent: createAgent({ model, tools, ...options }), ran, asked };
}
