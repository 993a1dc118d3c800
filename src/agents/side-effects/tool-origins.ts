import type { Tool, Tools } from '../../protocol/tool.js';
import { listTools } from '../../tools/tool-table.js';

/** Where a tool is: `''` in the run's own agent, and otherwise the names of the sub-agents that lead to it, each with a `/`. */
export type ToolPath = string;

/** The tools that each agent was made with. */
export const AGENT_TOOLS = new WeakMap<object, Tools>();

function originOf(tool: Tool): object {
  return typeof tool === 'function' ? tool : (tool.origin ?? tool.execute);
}

/** A factory makes a new `execute` each time, but gives the same description. */
function isAlike(one: Tool, other: Tool): boolean {
  if (originOf(one) === originOf(other)) return true;
  return (
    'description' in one &&
    'description' in other &&
    !!one.description &&
    one.description === other.description
  );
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
      tools = tool && AGENT_TOOLS.get(originOf(tool));
    }
    return tool ?? this.#called.get(path);
  }
}
