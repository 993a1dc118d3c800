import { FieldReader } from '../../core/formats/field-reader.js';
import { defineJson } from '../../core/formats/json/json-format.js';
import { Pacer } from '../../core/formats/pacer.js';
import { reasoningMatcherFor } from '../../core/formats/reasoning.js';
import type { FieldEvent } from '../../core/formats/types.js';
import type { Shape } from '../../core/json/shape.js';
import { isSameData } from '../../core/json/values.js';

const NO_REASONING: [] = [];

/** Reads a call's arguments while they stream, for a preview or a head start. */
export class ArgumentReader {
  readonly fields: FieldReader;
  readonly pacer: Pacer;
  /** JSON within other text is no argument. Undefined until the input has begun. */
  isJson: boolean | undefined;

  constructor(shape: Shape, listener?: (event: FieldEvent) => void) {
    const settings = { shape, whole: [], reasoning: reasoningMatcherFor(NO_REASONING) };
    this.fields = new FieldReader(defineJson(settings, Infinity), listener);
    this.pacer = new Pacer(this.fields);
  }

  push(text: string): void {
    if (text && (this.isJson ??= /^[{[`]/.test(text))) this.fields.push(text);
  }

  /** Gives the whole input, of which the pieces so far may have been only a part. */
  complete(input: string): void {
    if ((this.isJson = /^[{[`]/.test(input))) this.fields.update(input);
  }

  /** The tool gets this value. If another has been shown, that is taken back. */
  correct(value: unknown): void {
    if (!isSameData(value, this.fields.value)) this.fields.update(JSON.stringify(value));
    this.fields.end();
  }
}
