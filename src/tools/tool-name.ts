import type { ToolTable } from './tool-table.js';

/** Longer than this, a name is a sentence, and no near miss. */
const MAX_NAME_LENGTH = 200;

const TOKEN = /<[|｜/].*/s;
const WRAPPING = /^[\s[(<{【"'`]+|(\(\)|[\s\])>}】"'`.,;:。])+$/g;
const PROVIDER_PREFIX = /^(functions|default_api)[.:]/;
const REMARK = /\s*[(（].*|\s+(-+|[–—#]|\/\/)\s.*|\s+(tool|function)$/is;
const NAMESPACE = /^[\w-]+(\.|::?|\/|__)\s*/;

/**
 * The tool's real name: `written` itself, or the only one that it is a near miss of. A remark or a namespace may be
 * meant, as in `delete (dry run)`, so it is passed over only for a tool with no side effects.
 */
export function resolveName(tools: ToolTable, written: string, hasInput: boolean): string {
  if (tools.has(written) || written.length > MAX_NAME_LENGTH) return written;
  const bare = written.replace(TOKEN, '');
  const unwrapped = bare.replace(WRAPPING, '');
  const spellings = [bare, unwrapped, unwrapped.replace(PROVIDER_PREFIX, '')];
  // With no input of its own, what looks like a remark may have been the input.
  const guesses = [hasInput ? bare.replace(REMARK, '').replace(WRAPPING, '') : unwrapped];
  for (let last = guesses[0]!; NAMESPACE.test(last);) guesses.push((last = last.replace(NAMESPACE, '')));

  for (const reading of [...spellings, ...guesses]) {
    const [name, rival] = tools.has(reading)
      ? [reading]
      : [...tools.keys()].filter((known) => known.toLowerCase() === reading.toLowerCase());
    if (name === undefined) continue;
    const isSafe = spellings.includes(reading) || !tools.get(name)!.sideEffects;
    return isSafe && rival === undefined ? name : written;
  }
  return written;
}
