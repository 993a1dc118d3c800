import type { Message, Model, ToolChoice } from '../protocol/model.js';
import type { RunState } from '../protocol/run.js';
import type { DefinedTool, Tool, ToolCallWith, Tools } from '../protocol/tool.js';

/** A request as it stands. Its messages, state and memo are copies. */
export interface StepInfo<Context = unknown> {
  /** What the request is for. */
  role: 'step' | 'planner' | 'replanner' | 'judge' | 'reflector';
  /** The number of steps begun, this one included. */
  iteration: number;
  model: Model;
  instructions: string | undefined;
  tools: DefinedTool[];
  /** The conversation, without the system prompt. */
  messages: Message[];
  /** The text of the message that is being answered. */
  task: string;
  state: RunState;
  context: Context;
  signal: AbortSignal;
  /** What hooks have stored in this conversation. */
  memo: Record<string, unknown>;
  /** The provider has refused this request as too long. If its messages or model change, it is tried once more. */
  isFull: boolean;
  /** Makes a model's requests the run's own, so that their usage is counted. */
  track: (model: Model) => Model;
  /** Applies the agent's `redact` rules, to text that the hook had a model write. */
  redact: (text: string) => string;
}

export interface StepChanges<Context = unknown> {
  model?: Model;
  instructions?: string;
  /** Tools, or the names of some of those given. `allow` still holds. */
  tools?: Tools<ToolCallWith<Context>> | readonly (string | Tool<ToolCallWith<Context>>)[];
  toolChoice?: ToolChoice;
  messages?: readonly Message[];
  /** JSON to store with the next reply, under keys of your own. */
  memo?: Record<string, unknown>;
}

export type BeforeStep<Context = unknown> = (
  step: StepInfo<Context>,
) => StepChanges<Context> | void | PromiseLike<StepChanges<Context> | void>;
