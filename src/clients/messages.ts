import { parseJson } from '../common/json.js';
import type { Message, NativeCall } from '../protocol/model.js';

/** For the APIs that take the system prompt apart from the conversation. */
export function splitSystem(messages: Message[]): { system: string | undefined; turns: Message[] } {
  const system = messages.filter(({ role }) => role === 'system').map(({ content }) => content);
  return {
    system: system.join('\n\n') || undefined,
    turns: messages.filter(({ role }) => role !== 'system'),
  };
}

/** For the APIs that want a past call's arguments as an object, even if the model wrote none that parses. */
export function argumentsObject(call: NativeCall): object {
  const value = parseJson(call.arguments);
  return value instanceof Object && !Array.isArray(value) ? value : { input: call.arguments };
}
