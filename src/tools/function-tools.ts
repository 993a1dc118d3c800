import { type JsonSchema, mapSchema, toDraft2020 } from '../core/json/schema.js';
import type { FunctionTool } from '../protocol/model.js';
import type { DefinedTool, Tools } from '../protocol/tool.js';
import { toolTable } from './tool-table.js';

/** The schema as the one parameter `input`. References into it must follow it there. */
function wrap({ $defs, ...schema }: JsonSchema): JsonSchema {
  const follow = (inner: JsonSchema): JsonSchema => {
    const { $ref } = inner;
    const pointsIn = typeof $ref === 'string' && /^#($|\/(?!\$defs\/))/.test($ref);
    return pointsIn ? { ...inner, $ref: `#/properties/input${$ref.slice(1)}` } : inner;
  };
  const wrapper = { type: 'object', properties: { input: schema }, required: ['input'] };
  return mapSchema($defs ? { ...wrapper, $defs } : wrapper, follow);
}

/** An input that is no object becomes the one parameter `input`. */
export function toFunctionTool({ name, description, parameters: given }: DefinedTool): FunctionTool {
  const input = toDraft2020(given ?? { type: 'string' });
  const parameters =
    input['type'] === 'object' ? { ...input, properties: input['properties'] ?? {} } : wrap(input);
  return { type: 'function', function: { name, description, parameters } };
}

/** Tools in OpenAI's function-tool format. */
export function toOpenAITools(tools: Tools): FunctionTool[] {
  return [...toolTable(tools).values()].map(toFunctionTool);
}
