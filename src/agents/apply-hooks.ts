import { checkKeys } from '../common/checks.js';
import { hasCode, invalid } from '../common/errors.js';
import { copyOf } from '../core/json/values.js';
import { checkMessages } from '../protocol/messages.js';
import type { Message, ToolChoice } from '../protocol/model.js';
import type { Tool, Tools } from '../protocol/tool.js';
import { listTools, type ResolvedTool, resolveTool, type ToolTable } from '../tools/tool-table.js';
import type { StepChanges, StepInfo } from './before-step.js';
import { peekMessages, withLazyMessages } from './lazy-messages.js';
import { copyOfState } from './record.js';
import type { Run } from './run.js';

/** What one request is made from. */
export interface RequestSettings extends Pick<StepInfo, 'role' | 'model' | 'instructions' | 'task'> {
  tools: ToolTable;
  toolChoice?: ToolChoice;
  messages: readonly Message[];
}

const CHANGES = ['model', 'instructions', 'tools', 'toolChoice', 'messages', 'memo'];

function chosenTools(chosen: NonNullable<StepChanges['tools']>, from: ToolTable, run: Run): ToolTable {
  const named: [string, string | Tool][] = Array.isArray(chosen)
    ? (chosen as (string | Tool)[]).map((tool) => [typeof tool === 'string' ? tool : tool?.name, tool])
    : listTools(chosen as Tools);
  const ready = ([name, tool]: (typeof named)[number]): [string, ResolvedTool] => {
    const known = from.get(name);
    if (known && (tool === name || tool === known.definition)) return [name, known];
    if (typeof tool === 'string') throw invalid(`beforeStep chose the tool '${name}', and there is none`);
    return [name, resolveTool(tool, name, run.options.sideEffects)];
  };
  return new Map(named.map(ready));
}

/** The settings as the agent's hooks leave them. A long conversation is copied only for a hook that reads it. */
export async function applyHooks(run: Run, draft: RequestSettings, isFull = false): Promise<RequestSettings> {
  const { context, signal, track, redact } = run;
  let settings = draft;
  for (const hook of [run.options.beforeStep ?? []].flat()) {
    const { role, model, instructions, task } = settings;
    const state = copyOfState(run.state);
    const tools = [...run.offered(settings.tools).values()].map(({ definition }) => definition);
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
    const step = withLazyMessages(info, settings.messages);
    const changes = (await hook(step)) ?? {};
    signal.throwIfAborted();
    checkKeys(changes, CHANGES, 'What beforeStep gives');
    if (typeof (changes.model ?? model) !== 'function')
      throw invalid('The model that beforeStep gives must be a model');
    const messages = peekMessages(changes);
    if (messages && messages !== settings.messages) checkMessages(messages, 'The messages of beforeStep');
    settings = {
      ...settings,
      model: changes.model ?? model,
      instructions: changes.instructions ?? instructions,
      tools: changes.tools ? chosenTools(changes.tools, settings.tools, run) : settings.tools,
      toolChoice: changes.toolChoice ?? settings.toolChoice,
      messages: messages ?? peekMessages(step),
    };
    if (changes.memo) run.remember(changes.memo);
  }
  return settings;
}

/** Every request of a run goes through here. With no hook, `send` is called at once. */
export async function sendWithHooks(
  run: Run,
  draft: RequestSettings,
  send: (settings: RequestSettings) => Promise<void>,
  hasOutput: () => boolean,
): Promise<void> {
  if (!run.options.beforeStep) return send(draft);
  const first = await applyHooks(run, draft);
  try {
    await send(first);
  } catch (error) {
    if (!hasCode(error, 'context_full') || hasOutput()) throw error;
    const second = await applyHooks(run, draft, true);
    const isSame =
      second.model === first.model && JSON.stringify(second.messages) === JSON.stringify(first.messages);
    if (isSame) throw error;
    await send(second);
  }
}
