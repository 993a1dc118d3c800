import type { StandardSchemaV1 } from '@standard-schema/spec';
import { warn } from '../common/callbacks.js';
import { invalid } from '../common/errors.js';
import type { Tool, ToolCall } from '../protocol/tool.js';
import { readText } from './arguments/read.js';
import { type Execute, withRetries, withTimeout } from './resilience.js';
import { SchemaArguments } from './arguments/schema-arguments.js';
import { checkSchema, jsonSchemaOf } from './schemas.js';
import { GATES, type Stages, withStages } from './stages.js';

type ArgumentsOf<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<Schema> : string;

export interface ToolDefinition<
  Schema extends StandardSchemaV1 | undefined = undefined,
  Call extends ToolCall = ToolCall,
> {
  name: string;
  /** Tells the model what the tool is for. */
  description: string;
  /** Any Standard Schema. Without one, `execute` receives text. */
  schema?: Schema;
  /** The JSON Schema to show the model, for a `schema` that cannot give its own. */
  parameters?: Record<string, unknown>;
  /** Sample inputs for the prompt. */
  examples?: readonly unknown[];
  /** Wait until the step has settled, and by default never retry. */
  sideEffects?: boolean;
  /** Run only once approved. It implies `sideEffects`, unless that is set. */
  sensitive?: boolean;
  /** Milliseconds for each attempt, and for the checks before the first. Default 10,000. */
  timeout?: number;
  /** Default 2, or 0 with `sideEffects`. */
  retries?: number;
  /** Milliseconds before the first retry, doubled for each further one. Default 200. */
  retryDelay?: number;
  /** Called as soon as the model has named the tool, to warm a connection. A failure is ignored. */
  prepare?: (call: Call) => unknown;
  execute: (args: ArgumentsOf<Schema>, call: Call) => unknown;
}

/** A `Tool` that can describe itself. */
export type DefinedTool<Call extends ToolCall = ToolCall> = Tool<Call> & {
  readonly name: string;
  readonly description: string;
  /** The JSON Schema of the input, or undefined for text. */
  readonly parameters: Record<string, unknown> | undefined;
  readonly examples: readonly unknown[];
};

const READS_JSON = Symbol('readsJson');

/** A tool that takes text and looks for JSON in it itself. Any repair comes first, so that guards see its result. */
export function defineJsonTextTool(definition: ToolDefinition): DefinedTool {
  return defineTool(Object.assign({ [READS_JSON]: true }, definition));
}

export function defineTool<
  Schema extends StandardSchemaV1 | undefined = undefined,
  Call extends ToolCall = ToolCall,
>(definition: ToolDefinition<Schema, Call>): DefinedTool<Call> {
  const { name, description, schema, examples = [], sensitive = false, sideEffects = sensitive } = definition;
  const { timeout = 10_000, retries = sideEffects ? 0 : 2, retryDelay = 200 } = definition;
  if (typeof name !== 'string' || !/^\S(.*\S)?$/.test(name))
    throw invalid('A tool needs a name, on one line');
  if (typeof definition.execute !== 'function') throw invalid(`Tool '${name}' needs an execute function`);
  if (!(timeout > 0 && retries >= 0 && retryDelay >= 0)) {
    throw invalid(`Tool '${name}' needs a positive timeout, and retries and retryDelay of 0 or more`);
  }
  if (schema) checkSchema(schema, `The schema of '${name}'`);
  const parameters = definition.parameters ?? (schema && parametersOf(name, schema));

  const typed = schema && new SchemaArguments(schema, parameters!);
  const stages: Stages = {
    timeout,
    prepare: definition.prepare as Stages['prepare'],
    parse: async (input, isCall = false) =>
      typed?.read(input ?? '', isCall) ?? readText(input ?? '', isCall, READS_JSON in definition),
  };
  const execute = withRetries(
    withTimeout(definition.execute as Execute, `Tool '${name}'`, timeout),
    retries,
    retryDelay,
  );
  const call: Tool = async (input, toolCall) => {
    const admitted = GATES.get(toolCall.signal)?.(call, input) ?? stages.parse(input);
    return execute((admitted instanceof Promise ? await admitted : admitted).value, toolCall);
  };
  return withStages(call, name, { description, parameters, examples, sideEffects, sensitive }, stages);
}

function parametersOf(name: string, schema: StandardSchemaV1): Record<string, unknown> {
  const parameters = jsonSchemaOf(
    schema,
    `The schema of '${name}' has no JSON Schema form, so give "parameters"`,
  );
  if (!parameters)
    warn(`The schema of '${name}' cannot describe itself, so the model sees no fields. Give "parameters".`);
  return parameters ?? { type: 'object' };
}
