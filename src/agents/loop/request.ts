import { fingerprint } from '../../common/hash.js';
import { maxActionsOf, readsLabels } from '../../core/options.js';
import type { DialectGrammar } from '../../core/sink.js';
import type { FunctionTool, Message, ModelRequest } from '../../protocol/model.js';
import type { Dialect } from '../../protocol/step.js';
import { toFunctionTool } from '../../tools/function-tools.js';
import type { ResolvedTool, ToolTable } from '../../tools/tool-table.js';
import type { RequestSettings } from '../apply-hooks.js';
import { describeTools } from '../describe-tools.js';
import { type AgentOptions, paragraphs, resolvePrompt } from '../options.js';
import type { OutputReader } from '../output.js';
import type { RunRecord } from '../record.js';
import type { Run } from '../run.js';
import { inLabels } from './labels.js';
import { labelNames, wordingOf } from './prompts.js';
import { SignatureCheck } from './signed.js';

export interface StepRequest {
  request: ModelRequest;
  /** The dialect, knowing the tools that were offered. */
  dialect: Dialect | undefined;
  signatures: SignatureCheck;
}

const FUNCTION_TOOLS = new WeakMap<ResolvedTool, FunctionTool>();

/** Converting a schema is slow, and most steps offer the tools of the step before. */
function functionToolOf(tool: ResolvedTool): FunctionTool {
  if (!FUNCTION_TOOLS.has(tool)) FUNCTION_TOOLS.set(tool, toFunctionTool(tool));
  return FUNCTION_TOOLS.get(tool)!;
}

/** The run's input, with `task` as the text of the user's last message. */
export function inputWith({ input }: RunRecord, task: string | undefined): Message[] {
  return task === undefined ? input : input.with(-1, { ...input.at(-1)!, content: task });
}

/** Rounds are dropped several at a time, so that the prefix, and the provider's cache of it, last. */
function firstRoundShown(count: number, maxRounds = Infinity): number {
  const stride = Math.floor(maxRounds / 2) + 1;
  return count > maxRounds ? Math.ceil((count - maxRounds) / stride) * stride : 0;
}

/** Where the rounds that the model sees begin, in the run's messages. */
export function firstMessageShown({ record, options }: Run): number {
  const { rounds, from } = record.loop;
  return rounds[firstRoundShown(rounds.length, options.maxRounds)] ?? from;
}

/** The loop's next request, before any hook has changed it. */
export function defaultSettings(run: Run, model = run.options.model): RequestSettings {
  const { record, options } = run;
  const { task } = record.loop;
  return {
    role: 'step',
    model,
    instructions: options.instructions,
    task: task ?? record.task,
    tools: run.tools(),
    messages: inputWith(record, task).concat(record.messages.slice(firstMessageShown(run))),
  };
}

function systemPrompt(options: AgentOptions, instructions: string | undefined, offered: ToolTable): string {
  const { prompt, nativeTools } = options;
  const wording = wordingOf(options);
  const hasLabels = readsLabels(options);
  if (!hasLabels && prompt === undefined) return instructions ?? wording.plainSystem;

  const tools = describeTools(offered, options.language);
  const label = labelNames(options.labels);
  const most = maxActionsOf(options);
  if (!hasLabels || nativeTools) {
    const ours = hasLabels ? wording.nativeSystem(label, most) : wording.plainSystem;
    return paragraphs(instructions, resolvePrompt(prompt, ours, tools));
  }
  const ours = wording.system(tools, wording.format(label), label, most);
  // Here the prompt is all that tells the model of its tools.
  const dropsTools = typeof prompt === 'string' && [...offered.keys()].some((name) => !prompt.includes(name));
  return paragraphs(instructions, resolvePrompt(prompt, ours, tools), dropsTools && ours);
}

/** The record holds every call as a call. Here they become native ones, a dialect's markup, or labels. */
export function buildRequest(
  run: Run,
  settings: RequestSettings,
  output: OutputReader | undefined,
): StepRequest {
  const { options, record } = run;
  const { nativeTools } = options;
  const hasLabels = readsLabels(options);
  const offered = run.offered(settings.tools);
  const system = paragraphs(systemPrompt(options, settings.instructions, offered), output?.prompt);
  const tools = nativeTools || options.dialect ? [...offered.values()].map(functionToolOf) : undefined;
  const dialect = (options.dialect as DialectGrammar | undefined)?.withTools(tools!);

  const signatures = new SignatureCheck(settings.model.about?.model ?? '', system, tools, settings.messages);
  const isWhole = settings.messages.length === record.input.length + record.messages.length;
  let shown = signatures.valid(isWhole, record.loop.rounds.length > 0);
  if (hasLabels) shown = inLabels(shown, options, (reply) => !nativeTools || reply.inLabels === true);
  const messages = ([{ role: 'system', content: system }] as Message[]).concat(shown);

  const { toolChoice } = settings;
  let request: ModelRequest = { messages };
  if (nativeTools) request = { messages, tools, ...(toolChoice && { toolChoice }) };
  else {
    if (toolChoice && toolChoice !== 'auto')
      messages[0]!.content += `\n\n${wordingOf(options).toolChoice(toolChoice)}`;
    if (dialect) request = dialect.toPrompt({ messages, tools });
    else if (hasLabels && options.until !== 'end')
      request.stop = [`\n${labelNames(options.labels).OBSERVATION}:`];
  }
  // A provider's JSON mode would leave the model no way to write a label or a dialect's call.
  if (output?.schema && !hasLabels && (nativeTools || !tools?.length)) request.output = output.schema;
  // A cache costs a little to write, and one question with no tools has no second request.
  if (offered.size > 0 || shown.length > 1)
    request.cache = { key: fingerprint(`${system.slice(0, 1000)}${shown[0]?.content}`.slice(0, 2000)) };
  return { request, dialect, signatures };
}
