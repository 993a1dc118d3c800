import { propertiesOf, typesOf, variantsOf } from '../../json/schema.js';
import type { FunctionTool } from '../../../protocol/model.js';

const KNOWN = new WeakMap<FunctionTool, ReadonlyMap<string, string[]>>();

/** The types that a tool's schema allows for each of its keys. */
export function declaredBy(tool: FunctionTool | undefined): ReadonlyMap<string, string[]> {
  if (!tool) return new Map();
  if (!KNOWN.has(tool)) {
    const schema = tool.function.parameters;
    const properties = [...propertiesOf(variantsOf(schema, schema), schema)];
    KNOWN.set(tool, new Map(properties.map(([key, variants]) => [key, typesOf(variants)])));
  }
  return KNOWN.get(tool)!;
}
