import type { StandardSchemaV1 } from '@standard-schema/spec';
import { rejection } from '../common/errors.js';
import { type DefinedTool, defineTool, type ToolDefinition } from '../tools/define-tool.js';

/** A tool that the browser runs. A run of `createAgent` pauses at its call, and is resumed with `{ result }`. */
export function clientTool<Schema extends StandardSchemaV1 | undefined = undefined>(
  definition: Pick<ToolDefinition<Schema>, 'name' | 'description' | 'schema' | 'parameters' | 'examples'>,
): DefinedTool {
  const execute = (): never => {
    throw rejection(`Tool '${definition.name}' runs only on the client`);
  };
  return Object.assign(defineTool({ ...definition, execute }), { runsOnClient: true });
}
