import { type JsonSchema, mapSchema, toDraft2020 } from '../json/schema.js';
import type { FunctionTool } from '../protocol/model.js';
import type { Tools } from '../protocol/tool.js';
import type { DefinedTool } from './define-tool.js';
import { listTools } from './lookup.js';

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

/** Tools in OpenAI's function-tool format. An input that is no object becomes the one parameter `input`. */
export function toOpenAITools(tools: Tools): FunctionTool[] {
  return listTools(tools).map(([name, tool]) => {
    const { description = '', parameters: given = { type: 'string' } } = tool as Partial<DefinedTool>;
    const input = toDraft2020(given);
    const parameters =
      input['type'] === 'object' ? { ...input, properties: input['properties'] ?? {} } : wrap(input);
    return { type: 'function', function: { name, description, parameters } };
  });
}
