import { TextBuffer } from '../../../common/text-buffer.js';
import { type Shape, Type } from '../../json/shape.js';
import { FieldTree } from '../field-tree.js';
import type { JsonDefinition } from '../json/json-format.js';
import { NestedJson } from '../nested-json.js';
import type { FormatProblem } from '../types.js';
import { beginsItem, MarkdownList } from './markdown-list.js';
import { findOpeningBracket, MAX_OPENING, skipFence, skipLeadIn, splitAtBracket } from './value-place.js';

/** A first line, without its bold or its backticks, and without a full stop. */
const BARE_LINE = /^(\*\*?|`|)([^*`].*?)\.?\1\.?$/;
const MAX_SCALAR_LENGTH = 256;

const TYPE_NAMES: [Type, string][] = [
  [Type.Number, 'a number'],
  [Type.Boolean, 'true or false'],
  [Type.List, 'a list'],
  [Type.Object, 'a JSON object'],
];

function notAlone({ shape }: LabelledField): FormatProblem {
  const wanted = TYPE_NAMES.flatMap(([type, words]) => (shape.asksFor(type) ? [words] : []));
  const message = `Write only its value, as ${wanted.join(' or ') || 'JSON'}.`;
  return { code: 'schema_mismatch', message, offset: 0 };
}

function explain(problem: FormatProblem, field: LabelledField): FormatProblem {
  return problem.code === 'no_value' ? notAlone(field) : problem;
}

/** Whether this part of a field's text, read by itself, gives a value that fits. */
function holdsValue(text: string, json: JsonDefinition): boolean {
  const reader = new NestedJson(json, new FieldTree(), 0, true);
  reader.append(text);
  const result = reader.end();
  return !('code' in result) && result.fits;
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

/** A value of one line, which models dress as they do prose. One that is blank, or an unwanted null, is left out. */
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
    if (this.#text.isEmpty) return undefined;
    const { key, shape, json } = this.#field;
    const afterLeadIn = this.#text.text.slice(skipLeadIn(this.#text.text));
    const fence = afterLeadIn.slice(0, skipFence(afterLeadIn));
    const text = afterLeadIn.slice(fence.length);
    const line = text.split('\n', 1)[0]!.trimEnd();
    const rest = text.slice(line.length);
    const isBare = line.length > MAX_SCALAR_LENGTH || shape.admits(line);
    const bare = isBare ? line : (BARE_LINE.exec(line)?.[2] ?? line);
    const value = shape.admits(bare) ? JSON.stringify(bare) : bare;
    if (/^(null|None)$/.test(value) && !shape.takes(Type.Null)) {
      const isAlone = !/[\d[{]|^[ \t]*[-*+•] /m.test(rest) && !holdsValue(rest, json!);
      return isAlone ? undefined : notAlone(this.#field);
    }
    // JSON is found anywhere in prose, so the first line must be the value by itself.
    if (/^[^"'[{][^[{]*[[{]/.test(value)) return notAlone(this.#field);
    const reader = new NestedJson(json!, this.#tree, key, true);
    reader.append(rest && holdsValue(value, json!) ? fence + value + rest : value);
    const result = reader.end();
    return 'code' in result ? explain(result, this.#field) : undefined;
  }
}

/** JSON that begins with a bracket, a Markdown list, or else a value of one line. */
class StructuredValue implements FieldValue {
  readonly #field: LabelledField;
  readonly #tree: FieldTree;
  readonly #isHeld: boolean;
  /** The text until it is known which of the three it is. */
  #head = '';
  #reader: NestedJson | MarkdownList | ScalarValue | undefined;
  #json: TextBuffer | undefined;

  constructor(field: LabelledField, tree: FieldTree, isHeld: boolean) {
    this.#field = field;
    this.#tree = tree;
    this.#isHeld = isHeld;
  }

  get isOpen(): boolean {
    return this.#reader?.isOpen === true;
  }

  append(text: string): void {
    this.#json?.append(text);
    if (this.#reader) return this.#reader.append(text);
    const { key, shape, json } = this.#field;
    const head = (this.#head += text).slice(0, MAX_OPENING);
    const start = beginsItem(head) ? 0 : skipLeadIn(head);
    if (shape.takes(Type.List) && beginsItem(head.slice(start))) {
      this.#begin(new MarkdownList(shape, this.#tree, key), start);
    } else if (findOpeningBracket(head.slice(start)) >= 0) {
      this.#json = new TextBuffer();
      this.#begin(new NestedJson(json!, this.#tree, key, this.#isHeld), start);
    } else if (head.length === MAX_OPENING) this.#begin(new ScalarValue(this.#field, this.#tree));
  }

  end(): FormatProblem | undefined {
    if (!this.#reader) this.#begin(new ScalarValue(this.#field, this.#tree));
    const result = this.#reader!.end();
    if (!result) return undefined;
    if ('code' in result) return explain(result, this.#field);
    if (this.#json)
      return this.#isFirstValue(this.#json.text, result.fits) ? undefined : notAlone(this.#field);
    if (result.fits) this.#tree.ready(this.#field.key);
    return undefined;
  }

  #begin(reader: NestedJson | MarkdownList | ScalarValue, start = 0): void {
    this.#reader = reader;
    this.append(this.#head.slice(start));
  }

  /** JSON is found anywhere in prose, so what was read may be a later value than the field's own. */
  #isFirstValue(text: string, fits: boolean): boolean {
    const parts = splitAtBracket(text);
    if (!parts) return false;
    const [value, rest] = parts;
    return !fits || !/[[{]/.test(rest) || holdsValue(value, this.#field.json!);
  }
}

/** With `holdsJson`, JSON appears only when it is whole. */
export function openValue(field: LabelledField, tree: FieldTree, holdsJson: boolean): FieldValue {
  if (!field.json) return new TextValue(field, tree);
  const isScalar = !field.shape.takes(Type.List) && !field.shape.takes(Type.Object);
  return isScalar ? new ScalarValue(field, tree) : new StructuredValue(field, tree, holdsJson);
}
