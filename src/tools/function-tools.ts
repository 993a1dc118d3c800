import type { FunctionTool } from '../protocol/model.js';
import type { Tools } from '../protocol/tool.js';
import type { DefinedTool } from './define-tool.js';
import { listTools } from './lookup.js';

/** Tools in OpenAI's function-tool format. An input that is no object becomes the one parameter `input`. */
export function toOpenAITools(tools: Tools): FunctionTool[] {
  return listTools(tools).map(([name, tool]) => {
    const { description = '', parameters: input = { type: 'string' } } = tool as Partial<DefinedTool>;
    const parameters =
      input['type'] === 'object' ? input : { type: 'object', properties: { input }, required: ['input'] };
    return { type: 'function', function: { name, description, parameters } };
  });
}
