import { TextBuffer } from '../../../common/text-buffer.js';
import type { Flow } from '../../text/scanner.js';
import type { FenceLine } from '../code-fences.js';
import { mismatch, type Outcome } from '../definition.js';
import type { Branch, FieldTree } from '../field-tree.js';
import { acceptFirst, isPlausible, type Reading } from '../json/readings.js';
import { NestedJson } from '../nested-json.js';
import type { FormatProblem } from '../types.js';
import type { Validating } from '../validation.js';
import { closesEarly } from './body-start.js';
import type { Opener } from './opener.js';
import type { TextSink } from './raw-body.js';
import type { Tag, TagsByName } from './tag.js';

interface OpenTag {
  tag: Tag;
  start: number;
  /** The list that it stands in, and its place there. */
  list: Branch;
  index: number;
  isSound: boolean;
}

interface JsonBody {
  node: object;
  tag: Tag;
  start: number;
  reading: Reading;
}

export const MAX_PROBLEMS = 100;
const UNSELECTED: readonly string[] = [];
const PROSE = [''];
/** The fence may be the file's own, or the text after it may be a remark. */
const EARLY_FENCE = {
  code: 'ambiguous_value',
  message: 'The fence that begins the body closes before its end. Put one fence around all of it.',
} as const;

/** A copy of the nodes with other bodies. The value that was shown must not change. */
function withBodies(nodes: unknown[], bodies: Map<unknown, unknown>, tags: TagsByName): unknown[] {
  return nodes.map((node) => {
    if (typeof node === 'string') return node;
    const { tag, body } = node as { tag: string; body: unknown[] };
    if (bodies.has(node)) return { ...(node as object), body: bodies.get(node) };
    return tags.get(tag)!.children ? { ...(node as object), body: withBodies(body, bodies, tags) } : node;
  });
}

/** Builds the list of prose and tags, and keeps its problems. */
export class NodeBuilder implements Flow {
  readonly problems: FormatProblem[] = [];
  /** Prose has begun. Until then its white space is held, since that alone is dropped. */
  isFlowing = false;
  /** Nothing but white space has come. */
  isEmpty = true;
  readonly #tree: FieldTree;
  readonly #holdsBodies: boolean;
  readonly #open: OpenTag[] = [];
  readonly #blanks = new TextBuffer();
  /** The number of nodes in the innermost list, without the one that is open. */
  #count = 0;
  #json: NestedJson | undefined;
  readonly #bodiesToValidate: JsonBody[] = [];
  /** The white space after reasoning is no part of the prose. */
  #dropsBlanks: boolean;

  constructor(tree: FieldTree, holdsBodies: boolean, followsReasoning = false) {
    this.#tree = tree;
    this.#holdsBodies = holdsBodies;
    this.#dropsBlanks = followsReasoning;
  }

  get depth(): number {
    return this.#open.length;
  }

  get innermost(): Tag | undefined {
    return this.#open.at(-1)?.tag;
  }

  /** Where the text of the innermost tag's body goes. */
  get bodySink(): TextSink {
    return this.#json ?? this.#tree;
  }

  isOpen(name: string): boolean {
    return this.#open.some(({ tag }) => tag.name === name);
  }

  report(problem: FormatProblem): void {
    if (this.problems.length < MAX_PROBLEMS) this.problems.push(problem);
  }

  stream(token: string): true {
    this.#tree.append(token);
    return true;
  }

  writeProse(text: string): void {
    if (this.isFlowing) return this.#tree.append(text);
    if (text.trim() === '') return this.#blanks.append(text);
    const prose = this.#blanks.take() + text;
    const kept = this.#dropsBlanks ? prose.trimStart() : this.isEmpty ? prose.replace(/^\uFEFF/, '') : prose;
    this.#begin();
    this.isFlowing = true;
    this.#tree.openText(this.#count, this.innermost?.proseSelectors ?? PROSE);
    this.#tree.append(kept);
  }

  open({ tag, start, attributes, doubledName }: Opener): void {
    const tree = this.#tree;
    this.#endProse();
    this.#begin();
    if (doubledName !== undefined) {
      const message = `<${tag.name}> has two values for its attribute ${doubledName}.`;
      this.report({ code: 'ambiguous_value', message, offset: start });
    }
    const index = this.#count;
    this.#open.push({ tag, start, list: tree.innermost, index, isSound: doubledName === undefined });
    const node = tag.json
      ? { tag: tag.name, attributes, closed: false }
      : { tag: tag.name, attributes, closed: false, body: tag.children ? [] : '' };
    tree.open(index, node, false, tag.selectors);
    // With these, the events alone say which tag a path leads into.
    tree.ready('tag', UNSELECTED);
    tree.ready('attributes', UNSELECTED);
    this.#count = 0;
    if (tag.children) tree.open('body', [], false, UNSELECTED);
    else if (tag.json) this.#json = new NestedJson(tag.json.definition, tree, 'body', this.#holdsBodies);
    else tree.openText('body', tag.selectors);
  }

  /** Closes the innermost tag of this name. Those within it stay unclosed. `fence` was dropped from its start. */
  close(name: string, fence?: FenceLine): void {
    const tree = this.#tree;
    this.#endProse();
    while (this.innermost!.name !== name) this.#abandon();
    const open = this.#open.pop()!;
    const { tag, start, list, index } = open;
    const reading = this.#endBody(open, fence);
    tree.put('closed', true);
    this.#count = index + 1;
    if (!open.isSound) return tree.abandon(list);
    const node = tree.close();
    if (reading && tag.json?.rules.schema) this.#bodiesToValidate.push({ node, tag, start, reading });
    if (!reading || isPlausible(reading, tag.json!.rules.shape)) tree.ready(index, tag.selectors);
  }

  *end(tags: TagsByName): Validating<Outcome> {
    const tree = this.#tree;
    if (this.depth === 0) this.#endProse();
    for (const open of this.#open.toReversed()) this.#reportUnclosed(open);
    const outputs = yield* this.#validateBodies();
    if (this.problems.length > 0) return { problems: this.problems };
    this.#begin();
    const nodes = tree.close() as unknown[];
    tree.ready(0);
    return { output: outputs.size > 0 ? withBodies(nodes, outputs, tags) : nodes };
  }

  #begin(): void {
    if (this.isEmpty) this.#tree.open(0, []);
    this.isEmpty = this.#dropsBlanks = false;
  }

  #endProse(): void {
    this.#blanks.take();
    if (!this.isFlowing) return;
    this.isFlowing = false;
    this.#tree.closeText();
    this.#tree.ready(this.#count++, UNSELECTED);
  }

  /** Gives the reading of a JSON body. */
  #endBody(open: OpenTag, fence: FenceLine | undefined): Reading | undefined {
    const json = this.#json;
    this.#json = undefined;
    if (json) {
      const result = json.end();
      return 'code' in result ? this.#refuse(open, result) : result;
    }
    const body = open.tag.children ? this.#tree.close() : this.#tree.closeText();
    if (fence && closesEarly(fence, body as string)) return this.#refuse(open, EARLY_FENCE);
    this.#tree.ready('body', UNSELECTED);
    return undefined;
  }

  #refuse(open: OpenTag, { code, message }: Omit<FormatProblem, 'offset'>): undefined {
    this.report({ code, message: `In <${open.tag.name}>: ${message}`, offset: open.start });
    open.isSound = false;
  }

  #abandon(): void {
    const open = this.#open.pop()!;
    this.#reportUnclosed(open);
    this.#json = undefined;
    this.#tree.abandon(open.list);
  }

  #reportUnclosed({ tag, start }: OpenTag): void {
    this.report({ code: 'unclosed_tag', message: `<${tag.name}> is never closed.`, offset: start });
  }

  /** Gives what its schema makes of each node's body. */
  *#validateBodies(): Validating<Map<unknown, unknown>> {
    const outputs = new Map<unknown, unknown>();
    for (const { node, tag, start, reading } of this.#bodiesToValidate) {
      const verdict = yield* acceptFirst([reading], tag.json!.rules);
      if (verdict.fault === undefined) outputs.set(node, verdict.output);
      else this.report(mismatch(`In <${tag.name}>: ${verdict.fault}`, start));
    }
    return outputs;
  }
}
