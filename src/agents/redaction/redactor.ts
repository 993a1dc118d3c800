import { catchError, map, type MonoTypeOperatorFunction, pipe } from 'rxjs';
import { annotate } from '../../common/errors.js';
import { NO_SHAPE } from '../../core/json/shape.js';
import { isRecord, mapValues, parseJson } from '../../core/json/values.js';
import { type CompiledRules, compileRules, TextReplacer } from '../../operators/replace/replacer.js';
import { replacementOf, type ReplaceRule } from '../../operators/replace/rules.js';
import type { ModelChunk } from '../../protocol/model.js';
import type { OutputReader } from '../output.js';
import { type FieldReplacer, replaceWhole } from './field-replacer.js';
import { JsonReplacer } from './typed/json-replacer.js';
import { MarkupReplacer } from './typed/markup-replacer.js';
import { StringReplacer } from './typed/string-replacer.js';
import { valueReplacer } from './typed/value-replacer.js';

/** In a provider's opaque data, the fields that hold its own names and ids, and none of the model's words. */
const PROVIDER_FIELDS = new Set([
  'type',
  'id',
  'format',
  'phase',
  'container',
  'customCall',
  'encrypted_content',
]);

/** A run's `redact` rules, applied to each form in which a model's text comes. */
export class Redactor {
  readonly #compiled: CompiledRules;

  /**
   * The rules of a run and those of its parent, or undefined if there are none. Where two match at one place, the
   * parent's wins. A `with` function that throws fails the run whose rule it is, wherever it was called.
   */
  static of(
    rules: readonly ReplaceRule[] | undefined,
    parent: Redactor | undefined,
    fail: (error: unknown) => void,
  ): Redactor | undefined {
    if (!rules?.length) return parent;
    const guard = (rule: ReplaceRule): ReplaceRule => ({
      match: rule.match,
      with(text) {
        try {
          return replacementOf(rule, text);
        } catch (error) {
          fail(error);
          return '';
        }
      },
    });
    const own = { ...compileRules(rules, 'redact'), rules: rules.map(guard) };
    return new Redactor(parent ? compileRules([...parent.#compiled.rules, ...own.rules]) : own);
  }

  private constructor(compiled: CompiledRules) {
    this.#compiled = compiled;
  }

  /** A replacer for one text. With `output`, that text is a typed answer. */
  open(output?: OutputReader): FieldReplacer {
    const rules = this.#compiled;
    if (!output) return new TextReplacer(rules);
    const { definition } = output;
    return definition.declaration.kind === 'json'
      ? valueReplacer(rules, definition)
      : new MarkupReplacer(rules, definition);
  }

  text(text: string, output?: OutputReader): string {
    return replaceWhole(this.open(output), text);
  }

  /** JSON with no schema. Unless it is valid, nobody knows where its strings are, so it is taken for one, with Python's escapes. */
  json(text: string): string {
    const rules = this.#compiled;
    if (parseJson(text) !== undefined) return replaceWhole(new JsonReplacer(rules, NO_SHAPE), text);
    const redacted = replaceWhole(new StringReplacer(rules, "'"), text);
    // A backslash may also be meant as it is, as in `C:\new`.
    return redacted.includes('\\') ? this.text(redacted) : redacted;
  }

  /** Redacts the parts of a reply that no parser reads: a refusal, unsigned reasoning or a summary, and an error that quotes it. */
  unparsed(): MonoTypeOperatorFunction<string | ModelChunk> {
    return pipe(
      map((chunk) => (typeof chunk === 'string' ? chunk : this.#chunk(chunk))),
      catchError((error: unknown) => {
        throw error instanceof Error ? this.#error(error) : error;
      }),
    );
  }

  #chunk(chunk: ModelChunk): ModelChunk {
    if (chunk?.type === 'opaque' && chunk.unsigned) return { ...chunk, data: this.#strings(chunk.data) };
    if (chunk?.type === 'finish' && chunk.refusal) return { ...chunk, refusal: this.text(chunk.refusal) };
    return chunk;
  }

  #strings(data: unknown): unknown {
    if (typeof data === 'string') return this.text(data);
    if (Array.isArray(data)) return data.map((item) => this.#strings(item));
    if (!isRecord(data)) return data;
    return mapValues(data, (value, key) => (PROVIDER_FIELDS.has(key) ? value : this.#strings(value)));
  }

  #error(error: Error): Error {
    const { message, stack } = error;
    const redacted = this.json(String(message));
    if (redacted === message) return error;
    annotate(
      error,
      'stack',
      stack?.replace(message, () => redacted),
    );
    return annotate(error, 'message', redacted);
  }
}
