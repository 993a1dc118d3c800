import { TextBuffer } from '../../../common/text-buffer.js';
import { WrittenNumber } from '../../json/exact.js';
import { type JsonHandler, MAX_DEPTH, STRICT } from '../../json/handler.js';
import { FAULTS } from '../../json/faults.js';
import { NO_SHAPE, type Shape, Type } from '../../json/shape.js';
import { JsonTokenizer } from '../../json/tokenizer.js';
import { translateJson } from '../../json/translator.js';
import { JSON_NUMBER } from '../../json/words.js';
import { FieldTree } from '../field-tree.js';
import type { Key } from '../types.js';

/** An open object or list. */
interface Level {
  outer: Level | undefined;
  depth: number;
  key: Key;
  shape: Shape;
  /** All its fields so far fit. */
  fits: boolean;
}

/** A double holds any integer of fewer digits. */
const SAFE_LENGTH = 16;

/**
 * Builds one JSON value in a tree, in the spelling that its shape asks for, and says of each field that fits that it is
 * ready. Whether the whole is ready is for the caller to say.
 */
export class ValueBuilder implements JsonHandler {
  /** Set once the value has ended. */
  value: unknown;
  fits = false;
  /** Why the value must be refused, whatever a validator says. */
  fault: string | undefined;
  /** Something was given another type, or left out. */
  isRespelt = false;
  /** A list stands where the shape takes none, and may hold the value as its one item. */
  hasStrayList = false;
  hasInnerContainer = false;
  /** The number of strings, numbers and literals that have fitted. */
  weight = 0;
  readonly #tree: FieldTree;
  /** Whether the field of this key, in the innermost open branch, appears only when whole. */
  readonly #isWhole: ((key: Key) => boolean) | undefined;
  #level: Level | undefined;
  /** Those of the field that is being read, or comes next. */
  #key: Key;
  #shape: Shape;
  /** A string that does not stream. */
  #heldText: TextBuffer | undefined;

  constructor(shape: Shape, tree = new FieldTree(), key: Key = 0, isWhole?: (key: Key) => boolean) {
    this.#shape = shape;
    this.#tree = tree;
    this.#key = key;
    this.#isWhole = isWhole;
  }

  open(isList: boolean): void {
    const outer = this.#level;
    const key = this.#key;
    const fits = this.#shape.takes(isList ? Type.List : Type.Object);
    const shape = fits ? this.#shape : NO_SHAPE;
    const depth = outer ? outer.depth + 1 : 1;
    if (depth > 1) this.hasInnerContainer = true;
    if (depth > MAX_DEPTH) this.fault ??= FAULTS.tooDeep;
    if (isList && !fits) this.hasStrayList = true;
    this.#level = { outer, depth, key, shape, fits };
    if (isList) {
      this.#key = 0;
      this.#shape = shape.item(0);
    }
    this.#tree.open(key, isList ? [] : {}, this.#isWhole?.(key));
  }

  close(isList: boolean): void {
    const { outer, key, shape, fits } = this.#level!;
    const value = this.#tree.close();
    this.#level = outer;
    this.#key = key;
    this.#end(value, fits && (isList || shape.isComplete(value as Record<string, unknown>)));
  }

  key(name: string): void {
    this.#key = name;
    this.#shape = this.#level!.shape.field(name);
  }

  openString(): void {
    if (this.#shape.freeTypes & Type.String && !this.#isWhole?.(this.#key)) this.#tree.openText(this.#key);
    else this.#heldText = new TextBuffer();
  }

  piece(text: string): void {
    if (this.#heldText) this.#heldText.append(text);
    else this.#tree.append(text);
  }

  closeString(): void {
    const text = this.#heldText?.text;
    this.#heldText = undefined;
    if (text === undefined) {
      this.weight++;
      this.#end(this.#tree.closeText(), true);
    } else if (this.#shape.admits(text) || !this.#readQuoted(text.trim())) this.#put(text);
  }

  literal(json: string): void {
    if (json === 'null') return this.#putNull();
    const isBoolean = json === 'true' || json === 'false';
    const shape = this.#shape;
    if (!shape.takes(isBoolean ? Type.Boolean : Type.Number) && shape.takes(Type.String))
      return this.#putAsText(json);
    if (isBoolean) return this.#put(json === 'true');
    const number = json.length < SAFE_LENGTH ? Number(json) : new WrittenNumber(json).value;
    if (Number.isFinite(number)) return this.#put(number);
    if (!shape.takes(Type.String))
      this.fault ??= `The number ${json.slice(0, 40)} is too large to be taken exactly`;
    this.#putAsText(json);
  }

  /** Builds a value that has been parsed already, and may hold `WrittenNumber`s. */
  add(value: unknown): this {
    if (typeof value === 'string') {
      this.openString();
      if (value) this.piece(value);
      this.closeString();
    } else if (typeof value === 'number' && this.#shape.takes(Type.Number)) this.#put(value);
    else if (value instanceof WrittenNumber) this.literal(value.text);
    else if (typeof value !== 'object' || value === null) this.literal(String(value));
    else if (this.#level?.depth === MAX_DEPTH) this.fault ??= FAULTS.tooDeep;
    else this.#addFields(value);
    return this;
  }

  #addFields(container: object): void {
    const isList = Array.isArray(container);
    this.open(isList);
    if (isList) for (const item of container) this.add(item);
    else {
      for (const [name, field] of Object.entries(container)) {
        this.key(name);
        this.add(field);
      }
    }
    this.close(isList);
  }

  /** Reads a string as the number, boolean, list or object that it spells, if that is what the shape asks for. */
  #readQuoted(text: string): boolean {
    const json = /^(true|false)$/i.test(text) ? text.toLowerCase() : text;
    const type =
      json === 'true' || json === 'false'
        ? Type.Boolean
        : JSON_NUMBER.test(json)
          ? Type.Number
          : json.startsWith('[')
            ? Type.List
            : json.startsWith('{') && Type.Object;
    if (!type || !this.#shape.takes(type)) return false;
    if (type < Type.List) this.literal(json);
    else if (translateJson(json, STRICT) === undefined) return false;
    else new JsonTokenizer(this, STRICT).read(json, 0, true);
    return (this.isRespelt = true);
  }

  /** Models write null for an optional field that they mean to leave out. */
  #putNull(): void {
    const key = this.#key;
    const { types } = this.#shape;
    const isLeftOut =
      typeof key === 'string' &&
      types !== 0 &&
      !(types & Type.Null) &&
      this.#level?.shape.requires(key) === false;
    if (isLeftOut) this.isRespelt = true;
    else this.#put(null);
  }

  #putAsText(json: string): void {
    this.isRespelt = true;
    this.#put(json);
  }

  #put(value: unknown): void {
    const fits = this.#shape.admits(value);
    if (fits) this.weight++;
    const level = this.#level;
    if (level?.shape.isUnion && typeof this.#key === 'string')
      level.shape = level.shape.given(this.#key, value);
    this.#tree.put(this.#key, value);
    this.#end(value, fits);
  }

  #end(value: unknown, fits: boolean): void {
    const level = this.#level;
    const key = this.#key;
    if (!level) {
      this.value = value;
      this.fits = fits;
      return;
    }
    if (typeof key === 'number') this.#shape = level.shape.item((this.#key = key + 1));
    if (fits) this.#tree.ready(key);
    else level.fits = false;
  }
}
