import { Char, isColon, isSpace } from '../../common/chars.js';
import { TextBuffer } from '../../common/text-buffer.js';
import { Field } from '../text/field.js';
import { InputReader, opensObject } from './input-reader.js';
import type { ActionCandidate } from './action-candidate.js';
import { JsonAction } from './json-action.js';
import type { ClosingBracket, Reader } from './reader.js';
import { Kind } from './vocabulary.js';
import { Zone } from './zones.js';

const NAME_CHARACTER = /[\w\u0080-\uffff]/;
const NAME_AND_COLON = /^[\w.\u0080-\uffff-]+[:：]$/;
const OPENING_MARKS = '`*"\'“‘';

/** Removes wrapping quotes, backticks and bold, markdown escapes, and the comma before an inline input. */
function cleanName(line: string): string {
  let start = 0;
  let end = line.length;
  while (start < end && OPENING_MARKS.includes(line[start]!)) start++;
  const closingMarks = start ? '`*,，；。"\'”’' : '`*,，；。';
  while (end > start && closingMarks.includes(line[end - 1]!)) end--;
  const name = line.slice(start, end).trim();
  return name.includes('\\') ? name.replace(/\\([^\p{L}\d\s])/gu, '$1') : name;
}

function isOrdinary(code: number): boolean {
  return (
    code > Char.OpenParen &&
    code !== Char.OpenBracket &&
    code !== Char.OpenBrace &&
    !isColon(code) &&
    !isSpace(code)
  );
}

/** Reads what follows `Action:`: a name, a call, or a JSON action with or without a sentence before it. */
export class ActionReader implements Reader {
  isClosed = false;
  /** Still on the first non-empty line. */
  #isOnNameLine = true;
  /** No prose has come since the name's line. */
  #isNextToName = true;
  readonly #candidate: ActionCandidate;
  readonly #discard: Field;
  readonly #line = new TextBuffer();
  #length = 0;
  #hasLetters = false;
  #hasGap = false;
  #isNamed = false;
  /** A `{` and the white space after it, until the next character tells whether it is an object. */
  #brace: TextBuffer | undefined;
  /** The line so far is a name and a colon, and then the text that has followed them on it. */
  #isAfterColon = false;
  #colonText: Field | undefined;
  #inner: InputReader | JsonAction | undefined;

  constructor(candidate: ActionCandidate, discard: Field) {
    this.#candidate = candidate;
    this.#discard = discard;
  }

  get field(): Field {
    return this.#inner?.field ?? this.#colonText ?? this.#discard;
  }

  get isUnclosed(): boolean {
    return this.#inner?.isUnclosed === true;
  }

  get closing(): ClosingBracket | undefined {
    return this.#inner?.closing;
  }

  get zone(): Zone {
    if (this.#inner) return this.#inner.zone;
    if (this.#colonText) return Zone.AfterColon;
    if (this.#brace || this.#isAfterColon) return Zone.NextToName;
    if (this.#isOnNameLine) return this.#line.isEmpty ? Zone.BeforeName : Zone.Name;
    return this.#isNextToName ? Zone.NextToName : Zone.AfterName;
  }

  read(text: string, from: number, to: number): number {
    let i = from;
    while (i < to) {
      const inner = this.#inner;
      const code = text.charCodeAt(i);
      if (inner) {
        i = inner.read(text, i, to);
        if (!inner.isClosed) break;
        if ((this.isClosed = this.#holdsAction)) break;
        this.#inner = undefined;
      } else if (this.#colonText) {
        this.#colonText.write(text.slice(i, (i = to)));
      } else if (this.#brace) {
        if (isSpace(code)) this.#brace.append(text[i++]!);
        else this.#resolveBrace(opensObject(code));
      } else if (code === Char.OpenBrace && !this.#isNamed) {
        this.#brace = new TextBuffer();
        i++;
      } else if (this.#isAfterColon && !isSpace(code)) {
        this.#isAfterColon = false;
        // With no space, the colon is a namespace's.
        if (this.#isOnNameLine && (this.#hasGap || this.#line.text.endsWith('：')))
          this.#colonText = new Field(true);
      } else if ((code === Char.OpenParen || code === Char.OpenBracket) && this.#isAfterOneWord) {
        this.#call(this.#line.text.trim(), code);
        i++;
      } else {
        const start = i++;
        if (isOrdinary(code)) while (i < to && isOrdinary(text.charCodeAt(i))) i++;
        this.#take(text.slice(start, i));
      }
    }
    return i;
  }

  finish(next: number): boolean {
    if (this.#brace) this.#resolveBrace(false);
    if (this.#holdsAction) return this.#inner instanceof JsonAction && this.#inner.finish();
    if (this.#isNamed) return true;
    if (this.#colonText && this.#finishColonCall(next)) return false;

    const line = this.#hasLetters ? this.#line.text.trim() : '';
    // The model has only announced the action that it now writes.
    if (next === Kind.Action && /[.:。：]$/.test(line)) return false;
    // `Web Search[x]` could have been a sentence until now.
    const open = next & Kind.AnyInput ? 0 : line.search(/\S[([]/) + 1;
    if (open && line.endsWith(line[open] === '(' ? ')' : ']')) {
      this.#call(line.slice(0, open), line.charCodeAt(open)).read(line, open + 1, line.length);
      this.#inner = undefined;
      return false;
    }
    this.#candidate.name(cleanName(line));
    return true;
  }

  get #holdsAction(): boolean {
    return this.#isNamed
      ? this.#inner !== undefined
      : this.#inner instanceof JsonAction && this.#inner.isNamed;
  }

  get #isAfterOneWord(): boolean {
    if (!this.#isOnNameLine || !this.#hasLetters) return false;
    return !this.#hasGap || (this.#length < 10 && /^finish $/i.test(this.#line.text));
  }

  /** False if the text after the colon is no input after all, and so part of the name's line. */
  #finishColonCall(next: number): boolean {
    this.#colonText!.close();
    const { text } = this.#colonText!;
    if (next & Kind.AnyInput || (next === Kind.Action && /[.:。：]$/.test(text))) {
      this.#line.append(text.split('\n', 1)[0]!);
      return false;
    }
    this.#candidate.name(this.#line.text.trim().slice(0, -1).trim());
    this.#candidate.openValue().write(text, true);
    return true;
  }

  /** Takes one white-space character, or a run of visible ones. */
  #take(piece: string): void {
    const isGap = isSpace(piece.charCodeAt(0));
    if (!isGap || !this.#line.isEmpty) this.#length += piece.length;
    if (!this.#isOnNameLine) {
      if (!isGap) this.#isNextToName = false;
    } else if (!isGap) {
      this.#hasLetters ||= NAME_CHARACTER.test(piece);
      this.#line.append(piece);
      this.#isAfterColon =
        isColon(piece.charCodeAt(0)) && this.#length < 80 && NAME_AND_COLON.test(this.#line.text);
    } else if (!this.#line.isEmpty) {
      this.#hasGap = true;
      this.#line.append(piece);
      if (piece === '\n') this.#endLine();
    }
  }

  #endLine(): void {
    this.#isOnNameLine = false;
    const name = cleanName(this.#line.text.trim());
    // A sentence may yet be followed by a JSON action.
    if (!this.#hasLetters || /\s|[:：。]$/.test(name)) return;
    this.#isNamed = true;
    this.#candidate.name(name);
  }

  #resolveBrace(isObject: boolean): void {
    const gap = this.#brace!.text;
    const isAfterColon = this.#isAfterColon && this.#isOnNameLine;
    this.#brace = undefined;
    this.#isAfterColon = false;
    if (!isObject) {
      this.#take('{');
      if (gap) this.#take(gap.includes('\n') ? '\n' : gap);
      return;
    }
    const line = this.#isOnNameLine && this.#hasLetters ? this.#line.text.trim() : '';
    if (line && (isAfterColon || !/[:：]$/.test(line))) {
      this.#call(line.replace(/[(:：]$/, '').trim(), Char.OpenParen).read(`{${gap}`, 0, gap.length + 1);
    } else {
      this.#isOnNameLine = false;
      this.#inner = new JsonAction(this.#candidate, this.#hasLetters);
    }
  }

  #call(line: string, bracket: number): InputReader {
    const name = cleanName(line);
    this.#isOnNameLine = false;
    this.#isNamed = true;
    this.#candidate.name(name, bracket);
    return (this.#inner = new InputReader(this.#candidate.openValue(), { bracket }));
  }
}
