import { isRecord } from '../../core/json/values.js';
import type { InputSchema } from '../sdk-schema.js';

/** A tool in the AI SDK's shape, whose result can depend on nothing that the framework passes but its arguments. */
export interface EarlyTool {
  inputSchema?: InputSchema;
  execute: (...params: unknown[]) => unknown;
}

/** With any of these, the framework has something to do before `execute`. `requireApproval` is Mastra's. */
const BEFORE_EXECUTE = [
  'needsApproval',
  'requireApproval',
  'onInputStart',
  'onInputDelta',
  'onInputAvailable',
];

/** Functions that were seen to use a second parameter which their `length` does not count, such as `...rest`. */
const USES_OPTIONS = new WeakSet<object>();

/** Takes any use without throwing, because nothing would catch an error in a tool's timer. */
const INERT: object = new Proxy(() => {}, {
  get: (_target, key) => (key === Symbol.toPrimitive ? () => '' : INERT),
  apply: () => INERT,
});

export function canStartEarly(tool: unknown): tool is EarlyTool {
  if (!isRecord(tool) || BEFORE_EXECUTE.some((key) => tool[key])) return false;
  const { execute } = tool;
  return typeof execute === 'function' && execute.length <= 1 && !USES_OPTIONS.has(execute);
}

/** Calls the tool with its arguments. `onOptionsUsed` hears if it uses a second parameter after all. */
export function executeEarly(tool: EarlyTool, args: unknown, onOptionsUsed: () => void): unknown {
  const trap =
    <Answer>(answer: Answer) =>
    (): Answer => {
      USES_OPTIONS.add(tool.execute);
      onOptionsUsed();
      return answer;
    };
  const traps = {
    get: trap(INERT),
    has: trap(false),
    ownKeys: trap([]),
    getOwnPropertyDescriptor: trap(undefined),
  };
  return tool.execute(args, new Proxy({}, traps));
}
