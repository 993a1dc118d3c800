import { TextBuffer } from '../../../common/text-buffer.js';
import { type Shape, Type } from '../../json/shape.js';
import { Look } from '../../text/look-ahead.js';
import type { FieldTree } from '../field-tree.js';
import type { JsonDefinition } from '../json/json-format.js';
import { NestedJson } from '../nested-json.js';
import type { FormatProblem } from '../types.js';
import { MarkdownList, matchLineHead } from './markdown-list.js';

/** A first line, without its bold or its backticks, and without a full stop. */
const BARE_LINE = /^(\*\*?|`|)([^*`].*?)\.?\1\.?$/;
const MAX_SCALAR_LENGTH = 256;

function explain(problem: FormatProblem): FormatProblem {
  if (problem.code !== 'no_value') return problem;
  return { ...problem, code: 'schema_mismatch', message: 'Write only its value, as JSON.' };
}

/** A declared field. */
export interface LabelledField {
  key: string;
  /** Its first label, for messages. */
  label: string;
  shape: Shape;
  /** How it is read, unless any string will do. */
  json: JsonDefinition | undefined;
}

/** Builds a field's value from its trimmed text. */
export interface FieldValue {
  /** It is a list or an object that has not ended. */
  readonly isOpen: boolean;
  append(text: string): void;
  end(): FormatProblem | undefined;
}

class TextValue implements FieldValue {
  readonly isOpen = false;
  readonly #tree: FieldTree;
  readonly #key: string;
  /** Where the schema takes null as well: the text, as long as it could be that word. */
  #held: string | undefined;

  constructor({ key, shape }: LabelledField, tree: FieldTree) {
    this.#tree = tree;
    this.#key = key;
    if (shape.asksFor(Type.Null)) this.#held = '';
    else tree.openText(key);
  }

  append(text: string): void {
    if (this.#held === undefined) this.#tree.append(text);
    else if (!'null'.startsWith((this.#held += text))) this.#release(this.#held);
  }

  end(): undefined {
    if (this.#held === 'null') this.#tree.put(this.#key, null);
    else {
      if (this.#held !== undefined) this.#release(this.#held);
      this.#tree.closeText();
    }
    this.#tree.ready(this.#key);
  }

  #release(text: string): void {
    this.#held = undefined;
    this.#tree.openText(this.#key);
    if (text !== '') this.#tree.append(text);
  }
}

/** A number, a boolean or a member of an enum, which models dress as they do prose. One that is blank is left out. */
class ScalarValue implements FieldValue {
  readonly isOpen = false;
  readonly #field: LabelledField;
  readonly #tree: FieldTree;
  readonly #text = new TextBuffer();

  constructor(field: LabelledField, tree: FieldTree) {
    this.#field = field;
    this.#tree = tree;
  }

  append(text: string): void {
    this.#text.append(text);
  }

  end(): FormatProblem | undefined {
    const { text } = this.#text;
    if (text === '') return undefined;
    const { key, shape, json } = this.#field;
    const line = text.split('\n', 1)[0]!.trimEnd();
    const isBare = line.length > MAX_SCALAR_LENGTH || shape.admits(line);
    const bare = isBare ? line : (BARE_LINE.exec(line)?.[2] ?? line);
    const reader = new NestedJson(json!, this.#tree, key, true);
    reader.append((shape.admits(bare) ? JSON.stringify(bare) : bare) + text.slice(line.length));
    const result = reader.end();
    return 'code' in result ? explain(result) : undefined;
  }
}

/** JSON, or a Markdown list. One that is blank is left out. */
class StructuredValue implements FieldValue {
  readonly #field: LabelledField;
  readonly #tree: FieldTree;
  readonly #isHeld: boolean;
  /** The text until it is known which of the two it is. */
  #head = '';
  #reader: NestedJson | MarkdownList | undefined;

  constructor(field: LabelledField, tree: FieldTree, isHeld: boolean) {
    this.#field = field;
    this.#tree = tree;
    this.#isHeld = isHeld;
  }

  get isOpen(): boolean {
    return this.#reader?.isOpen === true;
  }

  append(text: string): void {
    if (this.#reader) return this.#reader.append(text);
    this.#head += text;
    const head = this.#field.shape.takes(Type.List) ? matchLineHead(this.#head) : undefined;
    if (head !== Look.More) this.#begin(head?.isItem === true);
  }

  end(): FormatProblem | undefined {
    if (!this.#reader && this.#head !== '') this.#begin(false);
    const result = this.#reader?.end();
    if (!result) return undefined;
    if ('code' in result) return explain(result);
    if (this.#reader instanceof MarkdownList && result.fits) this.#tree.ready(this.#field.key);
    return undefined;
  }

  #begin(isList: boolean): void {
    const { key, shape, json } = this.#field;
    this.#reader = isList
      ? new MarkdownList(shape, this.#tree, key)
      : new NestedJson(json!, this.#tree, key, this.#isHeld);
    this.#reader.append(this.#head);
  }
}

/** With `holdsJson`, JSON appears only when it is whole. */
export function openValue(field: LabelledField, tree: FieldTree, holdsJson: boolean): FieldValue {
  if (!field.json) return new TextValue(field, tree);
  const isScalar = !field.shape.takes(Type.List) && !field.shape.takes(Type.Object);
  return isScalar ? new ScalarValue(field, tree) : new StructuredValue(field, tree, holdsJson);
}
