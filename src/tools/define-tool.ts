import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { invalid } from '../common/errors.js';
import type { Tool, ToolCall } from '../protocol/tool.js';
import { type Arguments, readText, readWithSchema } from './arguments.js';
import { type Execute, withRetries, withTimeout } from './resilience.js';

type ArgumentsOf<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<Schema> : string;

export interface ToolDefinition<Schema extends StandardSchemaV1 | undefined = undefined> {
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
  /** Run only once the `confirm` guard agrees. */
  sensitive?: boolean;
  /** Milliseconds for each attempt. Default 10,000. */
  timeout?: number;
  /** Default 2, or 0 with `sideEffects`. */
  retries?: number;
  /** Milliseconds before the first retry, doubled for each further one. Default 200. */
  retryDelay?: number;
  /** Called as soon as the model has named the tool, to warm a connection. A failure is ignored. */
  prepare?: (call: ToolCall) => unknown;
  execute: (args: ArgumentsOf<Schema>, call: ToolCall) => unknown;
}

/** A `Tool` that can describe itself. */
export type DefinedTool = Tool & {
  readonly name: string;
  readonly description: string;
  /** The JSON Schema of the input, or undefined for text. */
  readonly parameters: Record<string, unknown> | undefined;
  readonly examples: readonly unknown[];
};

/** A defined tool's call in stages, so that guards can see the arguments before it runs. */
interface Stages {
  prepare: ((call: ToolCall) => unknown) | undefined;
  parse: (input: string | null) => Promise<Arguments>;
  execute: Execute;
}

const STAGES = new WeakMap<Tool, Stages>();

export function stagesOf(tool: Tool): Stages | undefined {
  return STAGES.get(tool);
}

function jsonSchemaOf(name: string, schema: StandardSchemaV1): Record<string, unknown> {
  const { jsonSchema } = schema['~standard'] as Partial<StandardJSONSchemaV1.Props>;
  try {
    const { $schema: _dialect, ...parameters } = jsonSchema?.input({ target: 'draft-07' }) ?? {
      type: 'object',
    };
    return parameters;
  } catch (error) {
    throw invalid(`The schema of '${name}' has no JSON Schema form, so give "parameters": ${String(error)}`);
  }
}

export function defineTool<Schema extends StandardSchemaV1 | undefined = undefined>(
  definition: ToolDefinition<Schema>,
): DefinedTool {
  const { name, description, schema, examples = [], sideEffects = false, sensitive = false } = definition;
  const { timeout = 10_000, retries = sideEffects ? 0 : 2, retryDelay = 200 } = definition;
  if (typeof name !== 'string' || !/^\S(.*\S)?$/.test(name))
    throw invalid('A tool needs a name, on one line');
  if (typeof definition.execute !== 'function') throw invalid(`Tool '${name}' needs an execute function`);
  if (!(timeout > 0 && retries >= 0 && retryDelay >= 0)) {
    throw invalid(`Tool '${name}' needs a positive timeout, and retries and retryDelay of 0 or more`);
  }

  const stages: Stages = {
    prepare: definition.prepare,
    parse: async (input) => (schema ? readWithSchema(input ?? '', schema) : readText(input ?? '')),
    execute: withRetries(withTimeout(definition.execute as Execute, name, timeout), retries, retryDelay),
  };
  const call: Tool = async (input, toolCall) => stages.execute((await stages.parse(input)).value, toolCall);
  const parameters = definition.parameters ?? (schema && jsonSchemaOf(name, schema));
  Object.defineProperty(call, 'name', { value: name });
  STAGES.set(call, stages);
  return Object.assign(call, { description, parameters, examples, sideEffects, sensitive });
}
