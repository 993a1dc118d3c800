import { checkKeys } from '../common/checks.js';
import { invalid } from '../common/errors.js';
import { isRecord } from '../core/json/values.js';
import type { DefinedTool } from '../protocol/tool.js';

// prettier-ignore
const SETTINGS = ['sideEffects', 'sensitive', 'timeout', 'retries', 'prefetch', 'description', 'parameters'] as const;

export type Settings = Partial<Pick<DefinedTool, (typeof SETTINGS)[number]>>;

/** What another library's tool cannot say of itself, by the tool's name. */
export type ToolSettings = Readonly<Record<string, Settings>>;

export function ownValue<Value>(
  record: Readonly<Record<string, Value>> | undefined,
  name: string,
): Value | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}

/** Such a tool was not written to be tried twice, nor to be cut off after ten seconds. */
export function settingsFor(name: string, settings: ToolSettings, timeout = Infinity): Settings {
  // An undefined setting must not erase what the tool says of itself.
  const given = Object.entries(ownValue(settings, name) ?? {}).filter(([, value]) => value !== undefined);
  return { retries: 0, timeout, ...Object.fromEntries(given) };
}

/** A misspelt name would leave a tool without the guard that was meant for it. */
export function checkNames(byName: unknown, names: readonly string[], subject: string): void {
  if (!isRecord(byName) || Symbol.iterator in byName)
    throw invalid(`${subject} must be an object, by the tools' names`);
  const stray = Object.keys(byName).find((name) => !names.includes(name));
  if (stray !== undefined) throw invalid(`${subject} names '${stray}', which is none of the tools`);
}

export function checkSettings(settings: ToolSettings, names: readonly string[]): void {
  checkNames(settings, names, 'The second argument, settings,');
  for (const [name, own = {}] of Object.entries<unknown>(settings)) {
    if (!isRecord(own)) throw invalid(`The settings of '${name}' must be an object`);
    checkKeys(own, SETTINGS, `Tool '${name}'`);
  }
}
