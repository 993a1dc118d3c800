import { StepstreamError } from '../common/errors.js';
import type { Tool, Tools } from '../protocol/tool.js';

export function findTool(tools: Tools, name: string): Tool | undefined {
  if (Array.isArray(tools)) return tools.find((tool) => tool.name === name);
  if (Symbol.iterator in tools) return tools.get(name);
  return Object.hasOwn(tools, name) ? tools[name] : undefined;
}

export function toolNotFound(name: string): StepstreamError {
  return new StepstreamError('tool_not_found', `Tool '${name}' not found`);
}

/** A tool's result as text for the model. */
export function toObservation(result: unknown): string {
  if (typeof result === 'string') return result;
  return (
    JSON.stringify(result, (_key, value: unknown) => (typeof value === 'bigint' ? `${value}` : value)) ?? ''
  );
}

export function listTools(tools: Tools): [string, Tool][] {
  if (Array.isArray(tools)) return tools.map((tool) => [tool.name, tool]);
  return Symbol.iterator in tools ? [...tools] : Object.entries(tools);
}
