import { Char, isSpace } from '../../../common/chars.js';
import type { ReasoningTags } from '../../../protocol/step.js';
import { MAX_DEPTH } from '../../json/handler.js';
import { Look } from '../../text/look-ahead.js';
import { type Consumer, type Flow, Scanner } from '../../text/scanner.js';
import type { StateTable } from '../../text/state-table.js';
import { isFenceCharacter } from '../code-fences.js';
import { type FormatParser, type Outcome, type Slot, unclosedReasoning } from '../definition.js';
import type { FieldTree } from '../field-tree.js';
import { LoneClosers, type ReasoningTag } from '../reasoning.js';
import type { SourceText } from '../source-text.js';
import type { Validating } from '../validation.js';
import { BodyNesting } from './body-nesting.js';
import { matchBodyStart } from './body-start.js';
import { type Mark, Mode, Place, type TagMark } from './marks.js';
import { MAX_PROBLEMS, NodeBuilder } from './node-builder.js';
import { Opener } from './opener.js';
import { ProseCode } from './prose-code.js';
import { RawBody } from './raw-body.js';
import { Search } from '../search.js';
import type { TagsByName } from './tag.js';

export interface TagSettings {
  tags: TagsByName;
  names: readonly string[];
  reasoningTags: ReasoningTags;
}

const FIRST_SURROGATE = 0xd800;
const HALF_CLOSER = /^<\/[^>]*$/;

/** Whether a token is not empty, has no tag, line break or surrogate, and does not end as a closing fence may. */
function isPlain(token: string): boolean {
  let code = 0;
  for (let i = 0; i < token.length; i++) {
    code = token.charCodeAt(i);
    if (code === Char.LessThan || code <= Char.Return || code >= FIRST_SURROGATE) return false;
  }
  return token.length > 0 && !isFenceCharacter(code) && !isSpace(code);
}

/** Reads one text of prose and tags. */
export class TagParser implements FormatParser, Consumer<Mark> {
  mode: number = Mode.Prose;
  place = Place.LineStart;
  readonly #tags: TagsByName;
  readonly #names: readonly string[];
  readonly #reasoningTags: ReasoningTags;
  readonly #tree: FieldTree;
  #onMarkup: Slot['onMarkup'];
  readonly #source: SourceText;
  readonly #holdsBodies: boolean;
  readonly #scanner: Scanner<Mark>;
  readonly #search = new Search();
  readonly #loneClosers: LoneClosers;
  #nodes: NodeBuilder;
  #code: ProseCode;
  #opener: Opener | undefined;
  #body: RawBody | undefined;
  #nesting: BodyNesting | undefined;
  /** The opener of the reasoning that the text is in. Leading reasoning is dropped, and any other is prose with no tags. */
  #reasoning: ReasoningTag | undefined;
  #hasDroppedReasoning = false;
  #isTooDeep = false;
  /** The text is within a line of a raw body, and nothing is held. A plain token can then change no state. */
  #isMidLine = false;

  constructor(
    { tags, names, reasoningTags }: TagSettings,
    table: StateTable<Mark>,
    { tree, onMarkup }: Slot,
    source: SourceText,
    holdsBodies: boolean,
  ) {
    this.#tags = tags;
    this.#names = names;
    this.#reasoningTags = reasoningTags;
    this.#tree = tree;
    this.#onMarkup = onMarkup;
    this.#source = source;
    this.#holdsBodies = holdsBodies;
    this.#loneClosers = new LoneClosers(source);
    this.#nodes = new NodeBuilder(tree, holdsBodies);
    this.#code = new ProseCode(this.#names, this.#search);
    this.#scanner = new Scanner(table, this);
  }

  get isOver(): boolean {
    return this.#isTooDeep || this.#nodes.problems.length >= MAX_PROBLEMS;
  }

  get field(): Flow | undefined {
    return this.isOver ? undefined : (this.#body ?? this.#nodes);
  }

  get decided(): number {
    if (this.isOver) return this.#source.length;
    return this.#opener?.start ?? this.#source.length - this.#scanner.undecidedLength;
  }

  push(chunk: string): void {
    if (this.#isMidLine && isPlain(chunk)) this.#tree.grow(chunk);
    else if (chunk.length > 0) this.#scan(chunk);
  }

  *end(): Validating<Outcome> {
    this.#scanToEnd();
    const isLeftOpen = this.#body !== undefined || this.#code.blocks.isOpen;
    const afterDraft = isLeftOpen && !this.#hasDroppedReasoning ? this.#findTextAfterDraft() : undefined;
    if (afterDraft !== undefined) {
      this.#dropReasoning();
      // Its listener has passed this text already.
      this.#onMarkup = undefined;
      this.#search.isEnd = false;
      this.#scanner.reset();
      this.push(afterDraft);
      this.#scanToEnd();
    }
    if (this.#opener) this.#nodes.report(this.#opener.problem!);
    if (this.#reasoning) this.#nodes.report(unclosedReasoning(this.#source.length));
    return yield* this.#nodes.end(this.#tags);
  }

  content(text: string, from: number, to: number): void {
    const end = this.#search.isEnd ? Math.min(to, text.length - 1) : to;
    if (end <= from || (this.#reasoning && this.#nodes.isEmpty)) return;
    if (this.#body) this.#body.write(text.slice(from, end));
    else this.#nodes.writeProse(text.slice(from, end));
  }

  mark(mark: Mark, text: string, from: number, place: Place, offset: number): number {
    this.place = Place.MidLine;
    if (mark.kind === 'pause')
      return this.#opener
        ? this.#readOpener(this.#opener, text, from, offset)
        : this.#beginBody(text, from, offset);
    if (this.#reasoning) return mark.kind === 'reasoning' ? this.#readInReasoning(mark.tag, from) : Look.No;
    if (mark.kind === 'ticks') return this.#readTicks(text, from, place);
    if (mark.kind === 'lineFeed' || this.#code.mayBeInSpan) return this.#endSpan(text, from, place);
    if (this.#code.blocks.isOpen) return Look.No;
    if (mark.kind === 'reasoning') return this.#readReasoningTag(mark.tag, text, from, place, offset);
    if (this.#nesting) return this.#readInBody(this.#nesting, mark, text, from, place, offset);
    return this.#readInProse(mark, from, place, offset);
  }

  flush(): void {}

  skipAhead(_text: string, from: number): number {
    return from;
  }

  #scan(chunk: string): void {
    const scanner = this.#scanner;
    scanner.push(chunk, this.#source.length - chunk.length);
    this.#isMidLine =
      this.#body?.holdsNothing === true &&
      this.#tree.isVerbatim &&
      scanner.undecidedLength === 0 &&
      scanner.place === (Place.MidLine as number);
  }

  #scanToEnd(): void {
    this.#isMidLine = false;
    this.place = this.#scanner.place;
    const rest = this.#scanner.takeUndecided();
    const endsInCloser = this.#body !== undefined && HALF_CLOSER.test(rest);
    this.#search.isEnd = true;
    this.#scanner.reset();
    // A last line feed decides every look-ahead. `content` leaves it out.
    if (!endsInCloser) this.#scanner.push(`${rest}\n`, this.#source.length - rest.length);
    this.#body?.end(endsInCloser);
  }

  /** A file may hold a closer of reasoning. Only a body that never closes shows that it was a draft, with tags after it. */
  #findTextAfterDraft(): string | undefined {
    const text = this.#source.slice(0);
    for (const [opener, closer] of this.#reasoningTags) {
      const at = text.indexOf(closer);
      if (at < 0 || text.lastIndexOf(opener, at) >= 0) continue;
      const after = text.slice(at + closer.length);
      if (/^[\r\n<]/.test(after) && this.#names.some((name) => after.includes(`<${name}`))) return after;
    }
    return undefined;
  }

  #readInProse({ kind, name, length }: TagMark, from: number, place: Place, offset: number): number {
    const nodes = this.#nodes;
    const parent = nodes.innermost;
    const isChild = !parent || parent.children!.includes(name);
    if (kind === 'opener') {
      if (!isChild) return Look.No;
      this.#opener = new Opener(this.#tags.get(name)!, offset + from, this.#source);
      this.mode = Mode.Pause;
      return from + length;
    }
    if (name === parent?.name || (place === Place.LineStart && nodes.isOpen(name))) {
      this.#close(name, offset + from, length);
      return from + length;
    }
    if (isChild && !nodes.isOpen(name))
      nodes.report({ code: 'stray_closer', message: `</${name}> has no opener.`, offset: offset + from });
    return Look.No;
  }

  #readInBody(
    nesting: BodyNesting,
    mark: TagMark,
    text: string,
    from: number,
    place: Place,
    offset: number,
  ): number {
    const end = from + mark.length;
    if (mark.kind === 'opener') return nesting.passOpener(text, end, place) ? Look.No : Look.More;
    const isOwn = mark.name === this.#nodes.innermost!.name;
    const before = from > 0 ? text[from - 1] : this.#source.slice(offset - 1, offset);
    const closes = isOwn
      ? nesting.passCloser(text, end, place, before === ' ')
      : this.#nodes.isOpen(mark.name);
    if (closes !== true) return closes || Look.No;
    this.#close(mark.name, offset + from, mark.length);
    return end;
  }

  #readOpener(opener: Opener, text: string, from: number, offset: number): number {
    const nodes = this.#nodes;
    // The line feed that `end` adds must not decide an opener that was cut.
    const end = opener.read(this.#search.isEnd ? text.slice(0, -1) : text, from, offset);
    if (!opener.hasEnded) return text.length;
    this.#opener = undefined;
    this.mode = Mode.Prose;
    if (!opener.isWhole) {
      const { problem } = opener;
      const written = this.#source.slice(opener.start, offset + end);
      if (problem) nodes.report(problem);
      nodes.writeProse(written);
      if (written.slice(written.trimEnd().length).includes('\n')) this.place = Place.LineStart;
    } else if (nodes.depth === MAX_DEPTH) {
      nodes.report({
        code: 'too_deep',
        message: `Tags nest over ${MAX_DEPTH} levels deep.`,
        offset: opener.start,
      });
      this.#isTooDeep = true;
    } else {
      this.#onMarkup?.(
        opener.start,
        offset + end,
        opener.isSelfClosing ? undefined : opener.tag.json?.definition,
      );
      nodes.open(opener);
      if (opener.isSelfClosing) nodes.close(opener.tag.name);
      else if (!opener.tag.children) this.mode = Mode.Pause;
    }
    return end;
  }

  #beginBody(text: string, from: number, offset: number): number {
    const { name, index, unfence, json } = this.#nodes.innermost!;
    const found = matchBodyStart(text, from, unfence, this.#search);
    if (found === Look.More) return found;
    if (!json) this.#tree.setVerbatim(this.#source, offset + found.start);
    this.#body = new RawBody(this.#nodes.bodySink, found.isBlock, found.fence);
    this.#nesting = new BodyNesting(name, this.#names, found.isBlock, this.#search);
    this.mode = Mode.Body + index;
    if (found.isBlock) this.place = Place.LineStart;
    return found.start;
  }

  #close(name: string, start: number, length: number): void {
    this.#onMarkup?.(start, start + length);
    const fence = this.#body?.end(true);
    this.#body = this.#nesting = undefined;
    this.mode = Mode.Prose;
    this.#nodes.close(name, fence);
  }

  #readTicks(text: string, from: number, place: Place): number {
    const ticks = this.#code.readTicks(text, from, place, this.#nodes.isEmpty);
    if (ticks === Look.More) return ticks;
    if (!ticks.isWrapper) this.content(text, from, ticks.end);
    this.mode = this.#code.mayBeInSpan ? Mode.CodeSpan : Mode.Prose;
    return ticks.end;
  }

  /** If the span does not close, the mark at `from` is read again, as prose has it. */
  #endSpan(text: string, from: number, place: Place): number {
    const end = this.#code.endSpan(text, from);
    if (end === Look.More) return end;
    this.content(text, from, end);
    this.mode = Mode.Prose;
    if (end === from) this.place = place;
    return end;
  }

  #readReasoningTag(tag: ReasoningTag, text: string, from: number, place: Place, offset: number): number {
    const end = from + tag.text.length;
    const isLone = !tag.opens && this.#loneClosers.passCloser(offset + from, text.slice(end, end + 2));
    if (isLone === Look.More) return isLone;
    if (isLone) {
      this.#dropReasoning();
      return end;
    }
    if (tag.opens && place === Place.LineStart && this.#nodes.depth === 0) this.#reasoning = tag;
    else if (tag.opens) this.#loneClosers.passOpener();
    return Look.No;
  }

  #readInReasoning(tag: ReasoningTag, from: number): number {
    if (tag.text !== this.#reasoning!.closer) return Look.No;
    this.#reasoning = undefined;
    if (!this.#nodes.isEmpty) return Look.No;
    this.#dropReasoning();
    return from + tag.text.length;
  }

  /** All so far was reasoning. */
  #dropReasoning(): void {
    this.#tree.cancel();
    this.#nodes = new NodeBuilder(this.#tree, this.#holdsBodies, true);
    this.#code = new ProseCode(this.#names, this.#search);
    this.#body = this.#nesting = undefined;
    this.#hasDroppedReasoning = true;
    this.mode = Mode.Prose;
    this.place = Place.LineStart;
  }
}
