import type { StandardSchemaV1 } from '@standard-schema/spec';
import { invalid } from '../common/errors.js';
import { isRecord } from '../json/values.js';
import type { DefinedTool, ToolCall } from '../protocol/tool.js';
import { defineTool } from '../tools/define-tool.js';
import { type ResultPart, toObservation } from '../tools/results.js';
import { clientTool } from './client-tool.js';
import { fromJSONSchema } from './json-schema.js';
import { checkSettings, imageOf, resultOf, settingsFor, type ToolSettings } from './settings.js';

/** What the AI SDK's `jsonSchema()` and `zodSchema()` make. */
interface SdkSchema {
  jsonSchema: object;
  validate?: (value: unknown) => SdkVerdict | PromiseLike<SdkVerdict>;
}

type SdkVerdict = { success: true; value: unknown } | { success: false; error: Error };

interface SdkTool {
  type?: string;
  description?: string;
  inputSchema?: StandardSchemaV1 | SdkSchema | (() => SdkSchema);
  needsApproval?: boolean | ((args: unknown, options: object) => boolean | PromiseLike<boolean>);
  execute?: (args: unknown, options: object) => unknown;
  toModelOutput?: (result: {
    toolCallId: string;
    input: unknown;
    output: unknown;
  }) => SdkOutput | PromiseLike<SdkOutput>;
}

/** A tool's result, as the AI SDK gives it to a model. */
export interface SdkOutput {
  type: string;
  value?: unknown;
  reason?: string;
}

export function readSdkOutput({ type, value, reason }: SdkOutput): unknown {
  if (type === 'execution-denied') return `The call was refused. ${reason ?? ''}`.trim();
  if (type !== 'content') return value;
  const parts = (
    value as { type: string; text?: string; data?: string; url?: string; mediaType?: string }[]
  ).map((part): ResultPart => {
    if (part.data && part.mediaType?.startsWith('image/')) return imageOf(part.mediaType, part.data);
    return part.type === 'image-url'
      ? { type: 'image', url: part.url! }
      : { type: 'text', text: part.text ?? `[${part.type}]` };
  });
  return resultOf(parts);
}

function toSchema(name: string, given: SdkTool['inputSchema']): StandardSchemaV1 {
  if (given && '~standard' in given) return given;
  const { jsonSchema, validate } = (typeof given === 'function' ? given() : given) ?? {};
  if (!jsonSchema || 'then' in jsonSchema)
    throw invalid(`Tool '${name}' needs an inputSchema, and one that is no promise`);
  const standard = fromJSONSchema(jsonSchema)['~standard'];
  if (!validate) return { '~standard': standard };
  const check = async (value: unknown): Promise<StandardSchemaV1.Result<unknown>> => {
    const verdict = await validate(value);
    return verdict.success ? { value: verdict.value } : { issues: [{ message: verdict.error.message }] };
  };
  return { '~standard': { ...standard, validate: check } };
}

function optionsOf({ id, signal, context }: ToolCall): Record<string, unknown> {
  return { toolCallId: id, messages: [], abortSignal: signal, experimental_context: context };
}

function toModelOf({ toModelOutput }: SdkTool): DefinedTool['toModel'] {
  if (!toModelOutput) return undefined;
  return async (output, { id, args }) => {
    const forModel = await toModelOutput({ toolCallId: id, input: args, output });
    if (forModel.type.startsWith('error')) throw new Error(toObservation(forModel.value));
    return readSdkOutput(forModel);
  };
}

function convert(name: string, tool: SdkTool, settings: ToolSettings): DefinedTool {
  const { type, description = '', needsApproval = false } = tool;
  if (type === 'provider')
    throw invalid(`Tool '${name}' is run by its provider. Pass it in the client's body.`);
  const about = { name, description, schema: toSchema(name, tool.inputSchema) };
  if (!tool.execute) return clientTool(about);
  return defineTool({
    ...about,
    sensitive:
      typeof needsApproval === 'function'
        ? (args, call) => needsApproval(args, optionsOf(call))
        : needsApproval,
    ...settingsFor(name, settings),
    execute: (args, call) => tool.execute!(args, optionsOf(call)),
    toModel: toModelOf(tool),
  });
}

/** The AI SDK's tools. One with `needsApproval` is `sensitive`, and one with no `execute` runs on the client. */
export function fromAISDKTools(
  tools: Readonly<Record<string, object>>,
  settings: ToolSettings = {},
): DefinedTool[] {
  if (!isRecord(tools)) throw invalid('fromAISDKTools needs an object of tools, by name');
  return checkSettings(
    settings,
    Object.entries(tools).map(([name, tool]) => convert(name, tool, settings)),
  );
}
