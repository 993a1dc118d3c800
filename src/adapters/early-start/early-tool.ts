import { isRecord } from '../../core/json/values.js';
import type { InputSchema } from '../sdk-schema.js';

/** A tool in the AI SDK's shape. */
export interface EarlyTool {
  inputSchema?: InputSchema;
  execute: (args: unknown) => unknown;
}

/** With any of these, the framework has something to do before `execute`. `requireApproval` is Mastra's. */
const BEFORE_EXECUTE = [
  'needsApproval',
  'requireApproval',
  'onInputStart',
  'onInputDelta',
  'onInputAvailable',
];

/** A function that declares no parameter may be a wrapper, `(...params)`, around one that takes the context. */
export function canStartEarly(tool: unknown): tool is EarlyTool {
  if (!isRecord(tool) || BEFORE_EXECUTE.some((key) => tool[key])) return false;
  const { execute } = tool;
  return typeof execute === 'function' && execute.length === 1;
}
