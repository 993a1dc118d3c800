import { invalid } from '../common/errors.js';
import type { Tool, ToolMap, Tools } from '../protocol/tool.js';
import { listTools, resolveTool } from './tool-table.js';

/** A set of tools that may change while an agent runs: each step sees the current ones. */
export class ToolRegistry implements ToolMap {
  readonly #tools = new Map<string, Tool>();

  constructor(tools: Tools = []) {
    for (const [name, tool] of listTools(tools)) this.register(tool, name);
  }

  register(tool: Tool, name = tool.name): this {
    resolveTool(tool, name);
    if (this.#tools.has(name)) throw invalid(`Tool '${name}' is already registered`);
    this.#tools.set(name, tool);
    return this;
  }

  /** False if there was no such tool. */
  deregister(name: string): boolean {
    return this.#tools.delete(name);
  }

  get(name: string): Tool | undefined {
    return this.#tools.get(name);
  }

  [Symbol.iterator](): Iterator<[string, Tool]> {
    return this.#tools.entries();
  }
}
