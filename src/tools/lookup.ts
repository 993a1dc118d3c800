import { invalid, StepstreamError } from '../common/errors.js';
import { isRecord } from '../json/values.js';
import type { Tool, Tools } from '../protocol/tool.js';

export function findTool(tools: Tools, name: string): Tool | undefined {
  if (Array.isArray(tools)) return tools.find((tool) => tool.name === name);
  if (Symbol.iterator in tools) return tools.get(name);
  return Object.hasOwn(tools, name) ? tools[name] : undefined;
}

export function toolNotFound(name: string): StepstreamError {
  return new StepstreamError('tool_not_found', `Tool '${name}' not found`);
}

export function hasSideEffects(tool: Tool | undefined): boolean {
  return tool?.sideEffects ?? tool?.sensitive ?? false;
}

export function listTools(tools: Tools): [string, Tool][] {
  if (Array.isArray(tools)) return tools.map((tool) => [tool?.name, tool]);
  return Symbol.iterator in tools ? [...tools] : Object.entries(tools);
}

/** Refuses a set of tools that holds objects in the place of functions. */
export function checkTools(tools: Tools): void {
  if (typeof tools !== 'object' || tools === null)
    throw invalid('tools must be an object, a Map or an array');
  for (const [name, tool] of listTools(tools)) if (isRecord(tool)) checkTool(tool, name);
}

export function checkTool(tool: unknown, name: string | undefined): void {
  if (typeof tool === 'function') return;
  throw invalid(
    `Tool '${name ?? '?'}' is not a function. Use defineTool, or for another library's tools fromAISDKTools, ` +
      'fromLangChainTools or mcpTools, from stepstream/adapters',
  );
}
