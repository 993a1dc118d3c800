import type { Tool, Tools } from '../protocol/tool.js';
import { listTools, type ResolvedTool, type ToolTable, toolTable } from '../tools/tool-table.js';

/** Gives a run's tools as they are now. A registry may change between steps, and only then is the table built again. */
export function currentTools(own: Tools, sideEffects: boolean | undefined, further: Tools): () => ToolTable {
  let known: (string | Tool)[] | undefined;
  let table: Map<string, ResolvedTool>;
  return () => {
    const listed = [...listTools(own), ...listTools(further)].flat();
    if (known?.length === listed.length && known.every((each, index) => each === listed[index])) return table;
    table = toolTable(own, sideEffects);
    for (const [name, tool] of toolTable(further)) if (!table.has(name)) table.set(name, tool);
    known = listed;
    return table;
  };
}
