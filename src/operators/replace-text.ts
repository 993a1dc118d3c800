import { concat, defer, filter, map, type MonoTypeOperatorFunction, of } from 'rxjs';
import { compileRules, TextReplacer } from './replace/replacer.js';
import type { ReplaceRule } from './replace/rules.js';

/** `createReplacer` for a stream of strings. If the stream fails or is unsubscribed from, held text is dropped. */
export function replaceText(rules: readonly ReplaceRule[]): MonoTypeOperatorFunction<string> {
  const compiled = compileRules(rules);
  return (source) =>
    defer(() => {
      const replacer = new TextReplacer(compiled);
      const rest = defer(() => of(replacer.end()));
      return concat(source.pipe(map((chunk) => replacer.push(chunk))), rest);
    }).pipe(filter((text) => text !== ''));
}
