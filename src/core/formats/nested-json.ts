import type { Shape } from '../json/shape.js';
import { type FormatParser, START_AGAIN, wholeOf } from './definition.js';
import { type Branch, FieldTree } from './field-tree.js';
import { defineJson, type JsonDefinition } from './json/json-format.js';
import { isPlausible, type Reading } from './json/readings.js';
import { ValueBuilder } from './json/value-builder.js';
import { reasoningMatcherFor } from './reasoning.js';
import { SourceText } from './source-text.js';
import type { FormatProblem, Key } from './types.js';
import { runNow } from './validation.js';

/** How the JSON in a tag or under a label is read. The format around it passes over reasoning, and runs the validator. */
export function defineNestedJson(
  shape: Shape,
  whole: readonly string[] = [],
  declaration?: JsonDefinition['declaration'],
): JsonDefinition {
  return defineJson({ shape, whole, reasoning: reasoningMatcherFor([]) }, Infinity, declaration);
}

function startAgain(): never {
  throw START_AGAIN;
}

/** Reads JSON into one field of another format's value. */
export class NestedJson {
  readonly #shape: Shape;
  readonly #tree: FieldTree;
  readonly #parent: Branch;
  readonly #key: Key;
  /** Where a value that is held is built. */
  readonly #heldTree: FieldTree | undefined;
  readonly #source = new SourceText();
  readonly #parser: FormatParser;

  /** With `isHeld`, the value appears only when it is whole. */
  constructor(json: JsonDefinition, tree: FieldTree, key: Key, isHeld: boolean) {
    this.#shape = json.settings.shape;
    this.#tree = tree;
    this.#parent = tree.innermost;
    this.#key = key;
    const slot = isHeld ? wholeOf(new FieldTree()) : { tree, key, cancel: startAgain };
    this.#heldTree = isHeld ? slot.tree : undefined;
    this.#parser = json.open(slot, this.#source, isHeld);
  }

  /** A list or an object has begun and not closed. */
  get isOpen(): boolean {
    return this.#heldTree
      ? this.#heldTree.innermost.parent !== undefined
      : this.#tree.innermost !== this.#parent;
  }

  append(text: string): void {
    this.#source.append(text);
    this.#parser.push(text);
  }

  /** Gives the value, or its problem with an offset in the JSON's own text. */
  end(): Reading | FormatProblem {
    const outcome = runNow(this.#parser.end());
    if (outcome.problems) {
      this.#tree.abandon(this.#parent);
      return outcome.problems[0]!;
    }
    const value = outcome.output;
    const reading = { value, fits: this.#shape.fits(value), isRespelt: false };
    if (this.#heldTree) {
      new ValueBuilder(this.#shape, this.#tree, this.#key).add(value);
      if (isPlausible(reading, this.#shape)) this.#tree.ready(this.#key);
    }
    return reading;
  }
}
