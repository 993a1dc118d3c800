import { collect } from './replies.js';

export const act = (action, input) => `Thought: Use ${action}.\nAction: ${action}\nAction Input: ${input}`;
export const answer = (text) => `Thought: Done.\nFinal Answer: ${text}`;
export const ofType = (events, type) => events.filter((event) => event.type === type);
export const lastMessage = (request) => request.messages.at(-1).content;

/** A run's events, with its last as `end`. */
export async function ran(agent, task = 'A task', options) {
  const { events, error } = await collect(agent.run(task, options));
  if (error) throw error;
  return { events, end: events.at(-1) };
}

/** A tool that never ends, and keeps the signal of each call. */
export function endlessTool() {
  const signals = [];
  const tool = (_input, { signal }) => new Promise(() => signals.push(signal));
  return Object.assign(tool, { signals, sideEffects: false });
}
