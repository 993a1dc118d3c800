import { invalid } from '../common/errors.js';
import type { ImagePart } from '../protocol/model.js';
import type { DefinedTool } from '../protocol/tool.js';
import { describeParts, type ResultPart } from '../tools/results.js';

/** What another library's tool cannot say of itself, by the tool's name. */
export type ToolSettings = Readonly<
  Record<string, Pick<DefinedTool, 'sideEffects' | 'sensitive' | 'timeout' | 'retries' | 'parameters'>>
>;

/** Such a tool was not written to be tried twice, nor to be cut off after ten seconds. */
export function settingsFor(name: string, settings: ToolSettings, timeout = Infinity): ToolSettings[string] {
  return { retries: 0, timeout, ...(Object.hasOwn(settings, name) && settings[name]) };
}

/** A misspelt name would leave a tool without the guard that was meant for it. */
export function checkSettings(settings: ToolSettings, tools: DefinedTool[]): DefinedTool[] {
  const stray = Object.keys(settings).find((name) => !tools.some((tool) => tool.name === name));
  if (stray !== undefined) throw invalid(`The settings name '${stray}', which is none of the tools`);
  return tools;
}

export function imageOf(mediaType: string, base64: string): ImagePart {
  return { type: 'image', url: `data:${mediaType};base64,${base64}`, mediaType };
}

/** As a tool's result: the parts if they hold an image, and otherwise their text. */
export function resultOf(parts: ResultPart[]): ResultPart[] | string {
  return parts.some(({ type }) => type === 'image') ? parts : parts.length ? describeParts(parts) : '';
}
