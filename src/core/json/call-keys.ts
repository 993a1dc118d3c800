import { isRecord } from './values.js';

/** What each key means where a model writes a call as an object. Labels and dialects both go by this. */
export const CALL_KEYS = {
  name: ['name', 'tool', 'tool_name', 'action'],
  arguments: ['arguments', 'args', 'parameters', 'input', 'tool_input', 'action_input'],
  /** Holds the name, or the whole call, as in a copy of a provider's own format. */
  wrapper: ['function', 'function_call', 'tool_call', 'tool_use', 'call'],
  /** Says nothing of what to do, and so can be dropped. */
  metadata: ['id', 'type', 'index', 'tool_call_id', 'call_id', 'thought', 'thoughts', 'reasoning'],
};

type KeyRole = keyof typeof CALL_KEYS;

/** A key with no role is an argument. Beside the arguments' own object it would be lost, so the call must not run. */
export function roleOf(key: string | undefined): KeyRole | undefined {
  return (Object.keys(CALL_KEYS) as KeyRole[]).find((role) => CALL_KEYS[role].includes(key!));
}

export function canName(key: string): boolean {
  return roleOf(key) === 'name' || roleOf(key) === 'wrapper';
}

export interface CallParts {
  name: string;
  /** Undefined if no key holds the arguments. */
  args: unknown;
  /** The keys that are not the name, the arguments or metadata. */
  otherKeys: string[];
}

/** The parts of a whole value, if it is an object that names a tool. */
export function splitCall(value: unknown, isTool: (name: string) => boolean): CallParts | undefined {
  const fields = Object.entries(isRecord(value) ? value : {}).filter(([key]) => roleOf(key) !== 'metadata');
  const named = fields.find(([key, name]) => canName(key) && typeof name === 'string' && isTool(name));
  const args = fields.find(([key]) => roleOf(key) === 'arguments');
  const otherKeys = fields.filter((field) => field !== named && field !== args).map(([key]) => key);
  return named && { name: named[1] as string, args: args?.[1], otherKeys };
}
