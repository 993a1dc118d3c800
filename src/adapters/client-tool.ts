import type { StandardSchemaV1 } from '@standard-schema/spec';
import { checkKeys } from '../common/checks.js';
import { rejection } from '../common/errors.js';
import type { DefinedTool } from '../protocol/tool.js';
import { defineTool, type ToolDefinition } from '../tools/define-tool.js';

const FIELDS = ['name', 'description', 'schema', 'parameters', 'examples', 'sideEffects', 'dynamic'] as const;

/** All share it, since a page knows its tools by their names alone: two of one name are one tool. */
function execute(): never {
  throw rejection('The tool runs only on the client');
}

/** A tool that the browser runs. A run pauses at its call, and is resumed with `{ result }`. */
export function clientTool<Schema extends StandardSchemaV1 | undefined = undefined>(
  definition: Pick<ToolDefinition<Schema>, (typeof FIELDS)[number]>,
): DefinedTool {
  checkKeys(definition, FIELDS, 'clientTool');
  return defineTool({ sideEffects: true, ...definition, execute, runsOnClient: true });
}
