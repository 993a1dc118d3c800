import { HttpAgent } from '@ag-ui/client';
import { EventSchemas } from '@ag-ui/core/schemas';
import * as ai6 from 'ai';
import * as ai7 from 'ai7';
import { backend, serveHandler } from './chats.js';

export const AI_SDKS = [
  [6, ai6],
  [7, ai7],
];

/** The class behind `useChat`, with its state in a plain object. */
export function useChat(sdk, api, { messages = [], ...options } = {}) {
  const state = {
    status: 'ready',
    messages,
    pushMessage: (message) => (state.messages = [...state.messages, structuredClone(message)]),
    popMessage: () => (state.messages = state.messages.slice(0, -1)),
    replaceMessage: (index, message) =>
      (state.messages = state.messages.with(index, structuredClone(message))),
    snapshot: structuredClone,
  };
  const transport = new sdk.DefaultChatTransport({ api });
  const sendAutomaticallyWhen = sdk.lastAssistantMessageIsCompleteWithApprovalResponses;
  return new sdk.AbstractChat({ id: 'c', state, transport, sendAutomaticallyWhen, ...options });
}

export async function serveChat(options) {
  const server = backend({ protocol: undefined, ...options });
  return { ...server, api: await serveHandler(server.handle) };
}

/** AG-UI's client on the thread `t`. `run` and `say` give the events, each checked against its schema. */
export async function openThread(options) {
  const server = await serveChat({ protocol: 'ag-ui', ...options });
  const agent = new HttpAgent({ url: server.api, threadId: 't' });
  const run = async (parameters) => {
    const events = [];
    await agent.runAgent(parameters, { onEvent: ({ event }) => void events.push(EventSchemas.parse(event)) });
    return events;
  };
  const say = (content, parameters) => {
    agent.addMessage({ id: crypto.randomUUID(), role: 'user', content });
    return run(parameters);
  };
  return { ...server, agent, run, say };
}
