import { checkKeys } from '../../common/checks.js';
import { invalid } from '../../common/errors.js';

export interface ReplaceRule {
  /** A string is matched as it is. */
  match: string | RegExp;
  /** A string is taken as it is, so `$&` means nothing. A function is given the matched text. */
  with: string | ((text: string) => string);
}

/** No message quotes a pattern, which may be the secret itself. */
export function checkRules(rules: readonly ReplaceRule[], name: string): void {
  if (!Array.isArray(rules)) throw invalid(`${name} must be a list of { match, with }`);
  for (const [index, rule] of (rules as (ReplaceRule | undefined)[]).entries()) {
    if (typeof rule?.match !== 'string' && !(rule?.match instanceof RegExp))
      throw invalid(`${name}[${index}].match must be a string or a RegExp`);
    checkKeys(rule, ['match', 'with'], `${name}[${index}]`);
    if (typeof rule.with !== 'string' && typeof rule.with !== 'function')
      throw invalid(`${name}[${index}].with must be a string or a function`);
  }
}

export function replacementOf(rule: ReplaceRule, text: string): string {
  const replacement: unknown = typeof rule.with === 'string' ? rule.with : rule.with(text);
  if (typeof replacement === 'string') return replacement;
  throw invalid(`A rule's with function must return a string, not ${typeof replacement}`);
}
