import { invalid } from '../common/errors.js';
import type { JsonSchema } from '../core/json/schema.js';
import { isRecord } from '../core/json/values.js';
import type { DefinedTool, Tool, Tools } from '../protocol/tool.js';
import type { Arguments } from './arguments/arguments.js';
import { readText } from './arguments/read.js';
import { SchemaArguments } from './arguments/schema-arguments.js';
import { checkDefinition } from './define-tool.js';
import { parametersOf } from './schemas.js';

/** Any tool as an object, under the name that the model knows, with its defaults filled in. */
export interface ResolvedTool extends DefinedTool {
  sideEffects: boolean;
  timeout: number;
  retries: number;
  retryDelay: number;
  /** Nobody has said whether it has side effects. */
  isUnmarked: boolean;
  /** It was given as a plain function. */
  isFunction: boolean;
  /** The tool without its defaults. */
  definition: DefinedTool;
  read(input: string | null, isCall: boolean): Arguments | Promise<Arguments>;
}

export type ToolTable = ReadonlyMap<string, ResolvedTool>;

const ADAPTER_ADVICE =
  "Use defineTool, or for another library's tools fromAISDKTools, fromLangChainTools or mcpTools, from stepstream/adapters";

/** A function may have any properties of its own, so only those that seem meant for us are refused. */
const LIKE_A_FLAG = /^(is_?)?(sen\w*t\w*v|sensi|side.?ef|(needs|requires?)_?(approval|confirm))/i;

export function listTools(tools: Tools): [string, Tool][] {
  if (typeof tools !== 'object' || tools === null)
    throw invalid('tools must be an object, a Map or an array');
  if (Array.isArray(tools)) return (tools as Tool[]).map((tool) => [tool?.name, tool]);
  return Symbol.iterator in tools ? [...(tools as Iterable<[string, Tool]>)] : Object.entries(tools);
}

function definitionOf(tool: Tool, name: string): DefinedTool {
  if (typeof tool !== 'function') {
    if (!isRecord(tool) || !('name' in tool && 'execute' in tool))
      throw invalid(`Tool '${name ?? '?'}' is not a function or a defined tool. ${ADAPTER_ADVICE}`);
    checkDefinition(tool);
    return tool;
  }
  if ('execute' in tool) throw invalid(`Tool '${name}' wraps a defined tool. Write { ...tool, execute }`);
  const misspelt = Object.keys(tool).find(
    (key) => LIKE_A_FLAG.test(key) && key !== 'sensitive' && key !== 'sideEffects',
  );
  if (misspelt)
    throw invalid(`Tool '${name}' has no option '${misspelt}'. A function takes: sideEffects, sensitive`);
  const { sideEffects, sensitive } = tool;
  const execute = tool as DefinedTool['execute'];
  const definition = {
    name,
    description: '',
    execute,
    sideEffects,
    sensitive,
    timeout: Infinity,
    retries: 0,
  };
  checkDefinition(definition);
  return definition;
}

function readerOf(
  { schema, readsJson = false }: DefinedTool,
  parameters: JsonSchema | undefined,
  isStrict: boolean,
): ResolvedTool['read'] {
  if (!schema) return async (input, isCall) => readText(input ?? '', isCall, readsJson);
  return (input, isCall) => new SchemaArguments(schema, parameters!, isStrict).read(input ?? '', isCall);
}

/** `fallback` is `sideEffects` for a tool that does not say. One that is `sensitive` has said that it has them. */
export function resolveTool(source: Tool, name: string, fallback?: boolean): ResolvedTool {
  const tool = definitionOf(source, name);
  const stated = tool.sideEffects ?? (tool.sensitive ? true : fallback);
  const sideEffects = stated ?? true;
  const parameters = parametersOf(tool);
  return {
    ...tool,
    name,
    description: tool.description ?? '',
    parameters,
    sideEffects,
    timeout: tool.timeout ?? (sideEffects ? 120_000 : 10_000),
    retries: tool.retries ?? (sideEffects ? 0 : 2),
    retryDelay: tool.retryDelay ?? 200,
    isUnmarked: stated === undefined,
    isFunction: typeof source === 'function',
    definition: tool.name === name ? tool : { ...tool, name },
    read: typeof source === 'function' ? (value) => ({ value }) : readerOf(tool, parameters, sideEffects),
  };
}

/** Checks the tools as they are now, and gives them by name. */
export function toolTable(tools: Tools, sideEffects?: boolean): Map<string, ResolvedTool> {
  if (typeof (sideEffects ?? true) !== 'boolean') throw invalid('sideEffects must be true or false');
  const table = new Map<string, ResolvedTool>();
  for (const [name, tool] of listTools(tools)) {
    if (table.has(name)) throw invalid(`Two tools are named '${name}'`);
    table.set(name, resolveTool(tool, name, sideEffects));
  }
  return table;
}
