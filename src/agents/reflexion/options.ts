import type { ToolCall } from '../../protocol/tool.js';
import type { AgentOptions, Role } from '../options.js';
import type { Memory } from './memory.js';

/** Only `true` accepts the answer. A string, or an exception, rejects it and says why. */
export type Verify = (
  answer: string,
  about: ToolCall & { task: string },
) => boolean | string | Promise<boolean | string>;

/** `maxSteps` and the other limits of a ReAct loop apply to each trial. */
export interface ReflexionOptions extends AgentOptions {
  /** Without it, a model judges each answer. */
  verify?: Verify;
  judge?: Role;
  reflector?: Role;
  /** Without it, lessons last for one run. */
  memory?: Memory;
  /** Default 3. */
  maxTrials?: number;
  /** Lessons in a trial's prompt. Default 3. */
  maxLessons?: number;
}
