import type { StandardSchemaV1 } from '@standard-schema/spec';
import { validate as validateWith } from '../core/formats/validation.js';
import { invalid } from '../common/errors.js';
import { isRecord } from '../core/json/values.js';
import type { DefinedTool } from '../protocol/tool.js';
import { PARSED_BY_TOOL } from '../tools/call-key.js';
import { defineTool } from '../tools/define-tool.js';
import type { ResultPart } from '../tools/results.js';
import { fromForeignSchema } from './json-schema.js';
import { attachmentOf, dataUrl, resultOf } from './result-parts.js';
import { checkSettings, settingsFor, type ToolSettings } from './settings.js';

/** The part of LangChain's `StructuredTool` that is used. */
export interface LangChainTool {
  name: string;
  description: string;
  schema?: unknown;
  invoke(input: never, config?: { signal?: AbortSignal; context?: never }): Promise<unknown>;
}

/** LangChain's tools of one string all have this schema: an optional `input`, transformed to that string. */
function takesText(schema: unknown): boolean {
  const { typeName, schema: inner } =
    (schema as { _def?: { typeName?: string; schema?: { shape?: object } } })._def ?? {};
  return typeName === 'ZodEffects' && Object.keys(inner?.shape ?? {}).join() === 'input';
}

/** The tool applies its schema itself, so here it only checks: a transform must not run twice. */
function toSchema(schema: object): StandardSchemaV1 {
  if (!('~standard' in schema)) return fromForeignSchema(schema);
  const standard = (schema as StandardSchemaV1)['~standard'];
  const validate = async (value: unknown): Promise<StandardSchemaV1.Result<unknown>> => {
    const result = await validateWith(schema as StandardSchemaV1, value);
    if (result.issues) return result;
    if (isRecord(value)) PARSED_BY_TOOL.set(value, result.value);
    return { value };
  };
  return { '~standard': { ...standard, validate } };
}

/** Content blocks become text, images and files. Any other result stays as it is. */
function readResult(result: unknown): unknown {
  if (!Array.isArray(result)) return result;
  const parts = (result as unknown[]).map((block): ResultPart | undefined => {
    const {
      type,
      text,
      image_url: image,
      url = isRecord(image) ? image['url'] : image,
      data,
      mimeType,
    } = isRecord(block) ? block : {};
    if (type === 'text' && typeof text === 'string') return { type, text };
    if (type !== 'image' && type !== 'image_url' && type !== 'file') return undefined;
    if (typeof data === 'string' && typeof mimeType === 'string')
      return attachmentOf(dataUrl(mimeType, data), mimeType);
    return typeof url === 'string' && type !== 'file' ? { type: 'image', url } : undefined;
  });
  return parts.length && parts.every((part) => part !== undefined) ? resultOf(parts) : result;
}

export function fromLangChainTools(
  tools: readonly LangChainTool[],
  settings: ToolSettings = {},
): DefinedTool[] {
  if (
    !Array.isArray(tools) ||
    tools.some((tool: Partial<LangChainTool>) => typeof tool?.invoke !== 'function')
  ) {
    throw invalid("fromLangChainTools needs an array of LangChain's tools");
  }
  checkSettings(
    settings,
    tools.map(({ name }: LangChainTool) => name),
  );
  return tools.map((tool: LangChainTool) => {
    const { name, description, schema } = tool;
    return defineTool({
      name,
      description,
      origin: tool,
      schema: !schema || takesText(schema) ? undefined : toSchema(schema),
      ...settingsFor(name, settings),
      execute: async (args, { signal, context }) =>
        readResult(await tool.invoke(args as never, { signal, context: context as never })),
    });
  });
}
