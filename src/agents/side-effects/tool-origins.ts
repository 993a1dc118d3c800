import type { Tool, Tools } from '../../protocol/tool.js';
import { listTools } from '../../tools/tool-table.js';

/** Where a tool is: `''` in the run's own agent, and otherwise the names of the sub-agents that lead to it, each with a `/`. */
export type ToolPath = string;

/** The tools that each agent was made with. */
export const AGENT_TOOLS = new WeakMap<object, Tools>();

function traitsOf(tool: Tool): { execute: object; origin: object | string; description: string } {
  if (typeof tool === 'function') return { execute: tool, origin: tool, description: '' };
  const { execute, origin = execute, description } = tool;
  return { execute, origin, description };
}

/** A factory or a wrapper makes a new `execute` each time, so then the descriptions decide, if there are any. */
function isAlike(one: Tool, other: Tool): boolean {
  const [a, b] = [traitsOf(one), traitsOf(other)];
  if (a.execute === b.execute) return true;
  if (a.description !== b.description) return false;
  const originDecides = !a.description || (typeof a.origin === 'string' && typeof b.origin === 'string');
  return !originDecides || a.origin === b.origin;
}

/** Tells whether two agents of a run mean one tool by a name. A path, unlike a function, can be stored. */
export class ToolOrigins {
  readonly #tools: () => Tools;
  /** Those that have been called, for a tool that only `beforeStep` gives. */
  readonly #called = new Map<string, Tool>();

  constructor(tools: () => Tools) {
    this.#tools = tools;
  }

  noteCall(path: ToolPath, name: string, tool: Tool): void {
    this.#called.set(path + name, tool);
  }

  /** True if either is not known, since a needless hold costs less than a repeat. */
  isOneTool(name: string, a: ToolPath, b: ToolPath): boolean {
    if (a === b) return true;
    const [first, second] = [this.#find(a + name), this.#find(b + name)];
    return !first || !second || isAlike(first, second);
  }

  #find(path: string): Tool | undefined {
    let tools: Tools | undefined = this.#tools();
    let tool: Tool | undefined;
    for (const step of path.split('/')) {
      tool = listTools(tools ?? []).find(([name]) => name === step)?.[1];
      tools = tool && AGENT_TOOLS.get(traitsOf(tool).origin as object);
    }
    return tool ?? this.#called.get(path);
  }
}
