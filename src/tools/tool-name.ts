import type { Tools } from '../protocol/tool.js';
import { findTool, listTools } from './lookup.js';

/** Longer than this, a name is a sentence, and no near miss. */
const MAX_NAME_LENGTH = 200;

const TOKEN = /<[|｜/].*/s;
const WRAPPING = /^[\s[(<{【"'`]+|(\(\)|[\s\])>}】"'`.,;:。])+$/g;
const REMARK = /\s*[(（].*|\s+(-+|[–—#]|\/\/)\s.*|\s+(tool|function)$/is;
const NAMESPACE = /^[\w-]+(\.|::?|\/|__)\s*/;

/**
 * The tool's real name: `written` itself, or the only one that it is a near miss of.
 * With no input of its own, what looks like a remark may have been the input, so it is not dropped.
 */
export function resolveName(tools: Tools, written: string, hasInput: boolean): string {
  if (findTool(tools, written) || written.length > MAX_NAME_LENGTH) return written;
  const bare = written.replace(TOKEN, '');
  const readings = [bare, bare.replace(WRAPPING, '')];
  if (hasInput) readings.push(bare.replace(REMARK, '').replace(WRAPPING, ''));
  for (let last = readings.at(-1)!; NAMESPACE.test(last);)
    readings.push((last = last.replace(NAMESPACE, '')));

  const names = listTools(tools).map(([name]) => name);
  for (const reading of readings) {
    if (names.includes(reading)) return reading;
    const matches = names.filter((name) => name.toLowerCase() === reading.toLowerCase());
    if (matches.length) return matches.length === 1 ? matches[0]! : written;
  }
  return written;
}
