import { checkKeys } from '../common/checks.js';
import { invalid, toError } from '../common/errors.js';
import { isRecord } from '../core/json/values.js';
import type { DefinedTool, ToolCall } from '../protocol/tool.js';
import { defineTool } from '../tools/define-tool.js';
import { toObservation } from '../tools/results.js';
import { describeIssues, validate } from '../core/formats/validation.js';
import { clientTool } from './client-tool.js';
import { allowsAll, needsPerson, type ToolApproval } from './sdk-approval.js';
import { readSdkOutput, type SdkOutput } from './sdk-output.js';
import { fromSdkSchema, type InputSchema } from './sdk-schema.js';
import {
  checkNames,
  checkSettings,
  ownValue,
  type Settings,
  settingsFor,
  type ToolSettings,
} from './settings.js';

/** What AI SDK 7 is given with each call, and not with the tools. */
export interface AISDKCallOptions {
  toolApproval?: ToolApproval;
  /** By the tool's name. A tool with none gets the run's `context`. */
  toolsContext?: Readonly<Record<string, unknown>>;
}

interface SdkTool {
  type?: string;
  description?: string | ((options: { context: unknown }) => string);
  inputSchema?: InputSchema;
  contextSchema?: InputSchema;
  needsApproval?: boolean | ((args: unknown, options: object) => boolean | PromiseLike<boolean>);
  execute?: (args: unknown, options: object) => unknown;
  toModelOutput?: (result: {
    toolCallId: string;
    input: unknown;
    output: unknown;
  }) => SdkOutput | PromiseLike<SdkOutput>;
}

/** One tool, with all that it was given beside. */
interface Source extends AISDKCallOptions {
  name: string;
  tool: SdkTool;
  tools: Readonly<Record<string, object>>;
}

function descriptionOf({ name, tool: { description = '' }, toolsContext }: Source): string {
  try {
    return typeof description === 'function'
      ? description({ context: ownValue(toolsContext, name) })
      : description;
  } catch (error) {
    throw invalid(
      `The description of '${name}' failed: ${toError(error).message}. It is written before any run, so give its ` +
        'context in toolsContext, or a description in settings',
    );
  }
}

async function contextOf({ name, tool, toolsContext }: Source, call: ToolCall): Promise<unknown> {
  const context = ownValue(toolsContext, name) ?? call.context;
  if (!tool.contextSchema) return context;
  const result = await validate(fromSdkSchema(name, tool.contextSchema), context);
  if (result.issues)
    throw invalid(
      `The context of '${name}' does not fit its contextSchema. ${describeIssues(result.issues)}`,
    );
  return result.value;
}

/** Version 6 reads `experimental_context`, and version 7 `context`. */
async function optionsOf(source: Source, call: ToolCall): Promise<object> {
  const context = await contextOf(source, call);
  return {
    toolCallId: call.id,
    messages: [],
    abortSignal: call.signal,
    context,
    experimental_context: context,
  };
}

function approvalRuleOf({ name, toolApproval }: Source): unknown {
  return (typeof toolApproval === 'function' ? toolApproval : ownValue(toolApproval, name)) ?? undefined;
}

async function askApproval(source: Source, input: unknown, call: ToolCall): Promise<unknown> {
  const { name: toolName, tools, toolApproval, toolsContext } = source;
  const rule = approvalRuleOf(source);
  if (typeof rule !== 'function') return rule;
  const ask = rule as (...given: unknown[]) => unknown;
  const around = { messages: [], runtimeContext: call.context };
  if (rule !== toolApproval)
    return ask(input, { ...around, toolCallId: call.id, toolContext: await contextOf(source, call) });
  const toolCall = { type: 'tool-call', toolCallId: call.id, toolName, input };
  const contexts = Object.keys(tools).map((name) => [name, ownValue(toolsContext, name) ?? call.context]);
  return ask({ ...around, toolCall, tools, toolsContext: Object.fromEntries(contexts) as object });
}

/** As in the SDK, `toolApproval` wins over `needsApproval`. A setting can add to it, and cannot undo a denial. */
function sensitiveOf(source: Source, { sensitive, sideEffects }: Settings): DefinedTool['sensitive'] {
  // In version 7 a tool does not show whether a `toolApproval` guards it, so without one it may need approval.
  const { needsApproval = !source.toolApproval && sideEffects !== false } = source.tool;
  const rule = approvalRuleOf(source);
  if (rule === undefined) {
    if (typeof needsApproval !== 'function') return sensitive ?? needsApproval;
    return sensitive ?? (async (args, call) => needsApproval(args, await optionsOf(source, call)));
  }
  if (allowsAll(rule)) return sensitive;
  return async (args, call) =>
    needsPerson(source.name, await askApproval(source, args, call)) ||
    (typeof sensitive === 'function' ? sensitive(args, call) : sensitive === true);
}

/** The SDK takes any async iterable, and its last item as the result, whatever a generator returns. */
async function* itemsOf(items: AsyncIterable<unknown>): AsyncGenerator {
  for await (const item of items) yield item;
}

async function execute(source: Source, args: unknown, call: ToolCall): Promise<unknown> {
  const options = await optionsOf(source, call);
  call.signal.throwIfAborted();
  const returned = source.tool.execute!(args, options);
  return Symbol.asyncIterator in Object(returned) ? itemsOf(returned as AsyncIterable<unknown>) : returned;
}

function toModelOf({ toModelOutput }: SdkTool): DefinedTool['toModel'] {
  if (!toModelOutput) return undefined;
  return async (output, { id, args }) => {
    const forModel = await toModelOutput({ toolCallId: id, input: args, output });
    if (forModel.type.startsWith('error')) throw new Error(toObservation(forModel.value));
    return readSdkOutput(forModel);
  };
}

function convert(source: Source, settings: Settings): DefinedTool {
  const { name, tool } = source;
  if (!isRecord(tool as unknown)) throw invalid(`'${name}' is not one of the AI SDK's tools`);
  if (tool.type === 'provider')
    throw invalid(`Tool '${name}' is run by its provider. Pass it in the client's body.`);
  const { description = descriptionOf(source), parameters } = settings;
  const about = { name, description, parameters, schema: fromSdkSchema(name, tool.inputSchema) };
  if (tool.execute) {
    return defineTool({
      ...about,
      ...settings,
      sensitive: sensitiveOf(source, settings),
      origin: tool,
      execute: (args, call) => execute(source, args, call),
      toModel: toModelOf(tool),
    });
  }
  if (!allowsAll(approvalRuleOf(source)))
    throw invalid(`Tool '${name}' runs on the client, which toolApproval cannot guard. Adapt it without one`);
  return defineTool({ ...clientTool(about), ...settings, toModel: toModelOf(tool) });
}

/** The AI SDK's tools. One that needs approval, or may, is `sensitive`, and one with no `execute` runs on the client. */
export function fromAISDKTools(
  tools: Readonly<Record<string, object>>,
  settings: ToolSettings = {},
  options: AISDKCallOptions = {},
): DefinedTool[] {
  if (!isRecord(tools)) throw invalid('fromAISDKTools needs an object of tools, by name');
  const { toolApproval, toolsContext = {} } = options;
  const names = Object.keys(tools);
  checkSettings(settings, names);
  checkKeys(options, ['toolApproval', 'toolsContext'], 'fromAISDKTools');
  checkNames(toolsContext, names, 'toolsContext');
  if (typeof toolApproval !== 'function') checkNames(toolApproval ?? {}, names, 'toolApproval');

  return Object.entries(tools).map(([name, tool]) =>
    convert({ ...options, name, tool, tools }, settingsFor(name, settings)),
  );
}
