import type { StandardSchemaV1 } from '@standard-schema/spec';
import { checkKeys } from '../common/checks.js';
import { invalid } from '../common/errors.js';
import type { FieldAt, ValidSelector } from '../core/formats/selectors.js';
import type { DeepPartial } from '../core/formats/types.js';
import { checkSchema } from '../core/formats/validation.js';
import type { DefinedTool, PrepareCall, ToolCall } from '../protocol/tool.js';
import { parametersOf } from './schemas.js';

export type ArgumentsOf<Schema> = Schema extends StandardSchemaV1
  ? StandardSchemaV1.InferOutput<Schema>
  : string;

type InputOf<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferInput<Schema> : string;

/** What `prepare` gets of arguments that a schema takes as `Input`. */
interface ArgumentsSoFar<Input> {
  /** The arguments so far, as a new object each time that they grow. They have not been validated. */
  args: AsyncIterable<DeepPartial<Input>>;
  /** One argument, as soon as it is whole. One that the model leaves out is undefined. */
  field: <Selector extends string>(
    selector: ValidSelector<Input, Selector>,
  ) => Promise<Selector extends keyof Input ? Input[Selector] : FieldAt<Input, Selector> | undefined>;
}

export interface ToolDefinition<
  Schema extends StandardSchemaV1 | undefined = undefined,
  Call extends ToolCall = ToolCall,
  Result = unknown,
  Prepared = unknown,
> extends Omit<DefinedTool<Call, ArgumentsOf<Schema>, Result>, 'schema' | 'prepare' | 'execute'> {
  /** Any Standard Schema. Without one, `execute` receives text. */
  schema?: Schema;
  /** Called as soon as the model has named the tool. Its work must be safe to throw away, and a failure is ignored. */
  prepare?: (
    call: Omit<PrepareCall, 'args' | 'field'> & ArgumentsSoFar<InputOf<Schema>> & Pick<Call, 'context'>,
  ) => Prepared;
  /** An `async function*` reports each `yield` as progress, and its last value is the result. */
  execute: (args: ArgumentsOf<Schema>, call: Call & { prepared?: Awaited<NoInfer<Prepared>> }) => Result;
}

const FLAGS = [
  'sideEffects',
  'isAnswer',
  'prefetch',
  'runsOnClient',
  'dynamic',
  'isAgent',
  'readsJson',
] as const;
// prettier-ignore
const FIELDS = [
  'name', 'description', 'schema', 'parameters', 'examples', 'execute', 'sensitive', 'timeout', 'retries', 'retryDelay',
  'prepare', 'toModel', 'origin', ...FLAGS,
] satisfies (keyof DefinedTool)[];

/** Refuses a tool with a field that is misspelt or of the wrong kind, which could switch a safeguard off. */
export function checkDefinition(tool: DefinedTool): void {
  const { name, schema, sensitive = false, timeout = 1, retries = 0, retryDelay = 0 } = tool;
  if (typeof name !== 'string' || !/^\S(.*\S)?$/.test(name))
    throw invalid('A tool needs a name, on one line');
  checkKeys(tool, FIELDS, `Tool '${name}'`);
  if (typeof tool.execute !== 'function') throw invalid(`Tool '${name}' needs an execute function`);
  if (!(timeout > 0 && retries >= 0 && retryDelay >= 0)) {
    throw invalid(`Tool '${name}' needs a positive timeout, and retries and retryDelay of 0 or more`);
  }
  const flag = FLAGS.find((field) => typeof (tool[field] ?? false) !== 'boolean');
  if (flag) throw invalid(`The ${flag} of '${name}' must be true or false`);
  if (typeof sensitive !== 'boolean' && typeof sensitive !== 'function')
    throw invalid(`The sensitive of '${name}' must be true, false or a function`);
  if (schema) checkSchema(schema, `The schema of '${name}'`);
}

/** Checks a tool, and infers the type of its arguments from its schema. */
export function defineTool<
  Schema extends StandardSchemaV1 | undefined = undefined,
  Call extends ToolCall = ToolCall,
  Result = unknown,
  Prepared = unknown,
>(
  definition: ToolDefinition<Schema, Call, Result, Prepared>,
): DefinedTool<Call, ArgumentsOf<Schema>, Result> {
  const tool = definition as DefinedTool;
  checkDefinition(tool);
  return { ...definition, origin: tool.origin ?? tool.execute, parameters: parametersOf(tool) };
}
