// The runs with side effects whose snapshots, messages and chats are stored in the folders beside this file.
import { defineTool } from 'stepstream';
import { agentTool, createAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { z } from 'zod';

export const calling = (name, input) => ({ toolCalls: [{ name, arguments: input }] });

/** Ways to write a payment of 5. */
export const SPELLINGS = {
  plain: calling('pay', '{"sum":5}'),
  'trailing-comma': calling('pay', '{"sum":5,}'),
  'quoted-number': calling('pay', '{"sum":"5"}'),
  'single-quotes': calling('pay', "{'sum':5}"),
  namespace: calling('functions.pay', '{"sum":5}'),
};

/** `pay` has its effect and then times out. `mail` needs approval. `clerk` is a sub-agent with both, which plays `clerkReplies`. */
export function payingAgent(replies, { create = createAgent, clerkReplies = [] } = {}) {
  const ran = [];
  const pay = defineTool({
    name: 'pay',
    description: '',
    schema: z.object({ sum: z.number() }),
    timeout: 20,
    execute: ({ sum }) => ran.push(`pay ${sum}`) && new Promise(() => {}),
  });
  const tool = (name, flags) =>
    defineTool({ name, description: '', ...flags, execute: (to) => ran.push(`${name} ${to}`) && 'Done' });
  const tools = [pay, tool('note'), tool('mail', { sensitive: true })];
  const clerk = createAgent({ model: scriptedModel(clerkReplies), tools });
  const model = scriptedModel(replies);
  const agent = create({ model, tools: [...tools, agentTool(clerk, { name: 'clerk', description: '' })] });
  return { agent, model, ran };
}

/** A note that succeeds, a payment that times out, and a mail that waits for approval. */
export const UP_TO_A_PAUSE = [
  calling('note', '{"input":"a"}'),
  SPELLINGS['trailing-comma'],
  calling('mail', '{"input":"Bob"}'),
];

/** The body that sends one message in each protocol. */
export const POSTS = {
  stepstream: (id, content) => ({ chatId: 'chat', messages: [{ id, role: 'user', content }] }),
  'ai-sdk': (id, text) => ({ id: 'chat', messages: [{ id, role: 'user', parts: [{ type: 'text', text }] }] }),
  'ag-ui': (id, content) => ({
    threadId: 'chat',
    runId: `run-${id}`,
    messages: [{ id, role: 'user', content }],
  }),
};
