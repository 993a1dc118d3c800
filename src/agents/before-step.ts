import { checkKeys } from '../common/checks.js';
import { hasCode, invalid } from '../common/errors.js';
import { copyOf } from '../core/json/values.js';
import { checkMessages } from '../protocol/messages.js';
import type { Message, Model, ToolChoice } from '../protocol/model.js';
import type { RunState } from '../protocol/run.js';
import type { DefinedTool, Tool, ToolCallWith, Tools } from '../protocol/tool.js';
import { listTools, type ReadyTool, readyTool, type ToolTable } from '../tools/tool-table.js';
import { peekMessages, withLazyMessages } from './lazy-messages.js';
import { copyOfState } from './record.js';
import type { Run } from './run.js';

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

/** What one request is made from. */
export interface Choices extends Pick<StepInfo, 'role' | 'model' | 'instructions' | 'task'> {
  tools: ToolTable;
  toolChoice?: ToolChoice;
  messages: readonly Message[];
}

const CHANGES = ['model', 'instructions', 'tools', 'toolChoice', 'messages', 'memo'];

function chosenTools(chosen: NonNullable<StepChanges['tools']>, from: ToolTable, run: Run): ToolTable {
  const named: [string, string | Tool][] = Array.isArray(chosen)
    ? (chosen as (string | Tool)[]).map((tool) => [typeof tool === 'string' ? tool : tool?.name, tool])
    : listTools(chosen as Tools);
  const ready = ([name, tool]: (typeof named)[number]): [string, ReadyTool] => {
    const known = from.get(name);
    if (known && (tool === name || tool === known.definition)) return [name, known];
    if (typeof tool === 'string') throw invalid(`beforeStep chose the tool '${name}', and there is none`);
    return [name, readyTool(tool, name, run.options.sideEffects)];
  };
  return new Map(named.map(ready));
}

/** The choices as the agent's hooks leave them. A long conversation is copied only for a hook that reads it. */
export async function choose(run: Run, draft: Choices, isFull = false): Promise<Choices> {
  const { context, signal, track, redact } = run;
  let choices = draft;
  for (const hook of [run.options.beforeStep ?? []].flat()) {
    const { role, model, instructions, task } = choices;
    const state = copyOfState(run.state);
    const tools = [...run.offered(choices.tools).values()].map(({ definition }) => definition);
    const { iteration } = state;
    const memo = copyOf(run.memo);
    const info = {
      role,
      model,
      instructions,
      task,
      tools,
      memo,
      iteration,
      state,
      context,
      signal,
      isFull,
      track,
      redact,
    };
    const step = withLazyMessages(info, choices.messages);
    const changes = (await hook(step)) ?? {};
    signal.throwIfAborted();
    checkKeys(changes, CHANGES, 'What beforeStep gives');
    if (typeof (changes.model ?? model) !== 'function')
      throw invalid('The model that beforeStep gives must be a model');
    const messages = peekMessages(changes);
    if (messages && messages !== choices.messages) checkMessages(messages, 'The messages of beforeStep');
    choices = {
      ...choices,
      model: changes.model ?? model,
      instructions: changes.instructions ?? instructions,
      tools: changes.tools ? chosenTools(changes.tools, choices.tools, run) : choices.tools,
      toolChoice: changes.toolChoice ?? choices.toolChoice,
      messages: messages ?? peekMessages(step),
    };
    if (changes.memo) run.remember(changes.memo);
  }
  return choices;
}

/** Every request of a run goes through here. With no hook, `send` is called at once. */
export async function sendChosen(
  run: Run,
  draft: Choices,
  send: (choices: Choices) => Promise<void>,
  hasOutput: () => boolean,
): Promise<void> {
  if (!run.options.beforeStep) return send(draft);
  const first = await choose(run, draft);
  try {
    await send(first);
  } catch (error) {
    if (!hasCode(error, 'context_full') || hasOutput()) throw error;
    const second = await choose(run, draft, true);
    const isSame =
      second.model === first.model && JSON.stringify(second.messages) === JSON.stringify(first.messages);
    if (isSame) throw error;
    await send(second);
  }
}
