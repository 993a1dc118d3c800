/** Outside a class: an escape, a class, a count, or a bracket that is only itself. */
const TOKEN = /\\(?:[pPu]\{[^{}]*\}|.)|\[(?:\\.|[^\\\]])*\]|\{\d+(?:,\d*)?\}|[{}\]]/gsu;
/** Inside a class: an escape, with any dash that touches a set such as `\w` and so makes no range. */
const IN_CLASS = /-?\\[dsw]-?|\\./gisu;

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, 'u'));
  } catch {
    return false;
  }
}

/** An escaped letter or digit has a meaning, perhaps only in another language. Any other character is itself. */
function respellEscape(escape: string): string {
  return /^\\[a-z\d]/i.test(escape) ? escape : `\\u{${escape.codePointAt(1)!.toString(16)}}`;
}

function respell(token: string): string {
  if (token.startsWith('\\')) return respellEscape(token);
  if (!token.startsWith('[')) return token.length === 1 ? `\\${token}` : token;
  return token.replace(IN_CLASS, (part) =>
    /\\[dsw]/i.test(part) ? part.replaceAll('-', '\\-') : respellEscape(part),
  );
}

/**
 * The validator reads patterns in JavaScript's Unicode mode, which refuses much that other engines take, such as `\_`.
 * This gives the same pattern as that mode spells it, or undefined if it has no such spelling.
 */
export function toUnicodeMode(pattern: string): string | undefined {
  if (compiles(pattern)) return pattern;
  const respelt = pattern.replace(TOKEN, respell);
  return compiles(respelt) ? respelt : undefined;
}
