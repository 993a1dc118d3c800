import { isHighSurrogate } from '../../common/chars.js';
import { TextBuffer } from '../../common/text-buffer.js';
import type { SourceText } from './source-text.js';
import type { Key, Path } from './types.js';

/** What a format calls a field, where selectors are names and not paths. */
export type Names = readonly string[] | undefined;

export interface FieldObserver {
  start(path: Path, partial: object | string, names: Names): void;
  delta(path: Path, text: string, names: Names): void;
  ready(path: Path, value: unknown, names: Names): void;
  cancel(): void;
}

type Container = Record<Key, unknown>;

/** An object or a list that is still open. */
export interface Branch {
  /** It is filled in place, so only copies of it are given out until it closes. */
  container: Container;
  parent: Branch | undefined;
  key: Key;
  size: number;
  path: Path | undefined;
  /** The copy that was last given out, and the tree's version at that time. */
  copy: Container | undefined;
  copyVersion: number;
}

/** Copying a key of a large object costs about as much as this many items of a list. */
const KEY_COST = 16;
const SHORT_LIST = 16;
/** Millions of empty lists or objects would take twenty times their text, so past this many they are shared. */
const MAX_EMPTIES = 100_000;
const EMPTY_LIST = /* @__PURE__ */ Object.freeze([]);
const EMPTY_OBJECT = /* @__PURE__ */ Object.freeze({});

function branchOf(container: object, parent: Branch | undefined, key: Key): Branch {
  return {
    container: container as Container,
    parent,
    key,
    size: 0,
    path: undefined,
    copy: undefined,
    copyVersion: -1,
  };
}

function shallowCopy(container: object): Container {
  return (Array.isArray(container) ? container.slice() : { ...container }) as Container;
}

/**
 * The value that a format is building. It tells its observer of each change, and copies the open branches only when asked
 * for the value. The whole value has the key `0`.
 */
export class FieldTree {
  observer: FieldObserver | undefined;
  /** Rises with each change that the value shows. */
  version = 0;
  /** The whole value has been declared ready. */
  isReady = false;
  readonly readyNames = new Set<string>();
  #base = branchOf([], undefined, 0);
  #branch = this.#base;
  #value: unknown;
  #valueVersion = 0;
  #empties = 0;
  /** The outermost open branch that appears only when whole, and the events from inside it. */
  #hidden: Branch | undefined;
  #heldEvents: Parameters<FieldObserver['ready']>[] = [];
  #textKey: Key | undefined;
  #textPath: Path | undefined;
  #textNames: Names;
  readonly #text = new TextBuffer();
  /** The source of an open string that is verbatim, and the stretch of it that `#text` does not have yet. */
  #source: SourceText | undefined;
  #unreadStart = 0;
  #unreadEnd = 0;
  #highSurrogate = '';
  /** The paths of the fields that were left unfinished, as JSON. */
  #abandoned: Set<string> | undefined;

  get innermost(): Branch {
    return this.#branch;
  }

  /** The open string is verbatim, and none of it is held. */
  get isVerbatim(): boolean {
    return this.#source !== undefined && this.#highSurrogate.length === 0;
  }

  get isEmpty(): boolean {
    return this.#base.size === 0 && !this.#hidden;
  }

  get value(): unknown {
    if (this.#valueVersion !== this.version) this.#value = this.#copy();
    this.#valueVersion = this.version;
    return this.#value;
  }

  /** What it takes to build `value`, in items copied. */
  get copyCost(): number {
    let cost = 0;
    for (let branch: Branch | undefined = this.#branch; branch; branch = branch.parent)
      cost += branch.size * (Array.isArray(branch.container) ? 1 : KEY_COST);
    return cost;
  }

  /** The path of a field of the innermost open branch. */
  pathOf(key: Key, branch = this.#branch): Path {
    if (!branch.parent) return [];
    const outer = (branch.path ??= this.pathOf(branch.key, branch.parent));
    // Every event has a path, and this is several times as fast as a spread or `concat`.
    // oxlint-disable-next-line unicorn/no-new-array
    const path = new Array<Key>(outer.length + 1);
    for (let i = 0; i < outer.length; i++) path[i] = outer[i]!;
    path[outer.length] = key;
    return path;
  }

  /** Whether the field at this path has begun and not ended, or was abandoned. */
  isOpen(path: Path): boolean {
    if (this.#abandoned?.has(JSON.stringify(path))) return true;
    const branch = this.#branch;
    const open =
      this.#textKey === undefined ? this.pathOf(branch.key, branch.parent) : this.pathOf(this.#textKey);
    const hasOpen = branch.parent !== undefined || this.#textKey !== undefined;
    return hasOpen && path.length <= open.length && path.every((key, i) => String(key) === String(open[i]));
  }

  /** With `staysHidden`, it appears only once it has closed. */
  open(key: Key, container: object, staysHidden = false, names?: Names): void {
    const parent = this.#branch;
    const branch = branchOf(container, parent, key);
    if (staysHidden && !this.#hidden) this.#hidden = branch;
    else this.put(key, container);
    this.#branch = branch;
    if (!this.#hidden) this.observer?.start((branch.path = this.pathOf(key, parent)), container, names);
  }

  /** Closes the innermost branch, and gives it. */
  close(): object {
    const branch = this.#branch;
    const { key } = branch;
    this.#branch = branch.parent!;
    // Closing changes nothing, so the copy that was given out stays.
    const whole = branch.copyVersion === this.version ? branch.copy! : this.#compact(branch);
    if (branch !== this.#hidden) return (this.#branch.container[key] = whole);
    this.#hidden = undefined;
    this.put(key, whole);
    for (const event of this.#heldEvents.splice(0)) this.observer?.ready(...event);
    return whole;
  }

  put(key: Key, value: unknown): void {
    const branch = this.#branch;
    if (key !== '__proto__') branch.container[key] = value;
    else
      Object.defineProperty(branch.container, key, {
        value,
        enumerable: true,
        writable: true,
        configurable: true,
      });
    branch.size++;
    if (!this.#hidden) this.version++;
  }

  openText(key: Key, names?: Names): void {
    this.put(key, '');
    this.#textKey = key;
    this.#textNames = names;
    this.#textPath = undefined;
    if (!this.#hidden) this.observer?.start((this.#textPath = this.pathOf(key)), '', undefined);
  }

  /** Says that the open string is the source's own text from `start` on, so that its pieces need not be kept twice. */
  setVerbatim(source: SourceText, start: number): void {
    this.#source = source;
    this.#unreadStart = this.#unreadEnd = start;
  }

  /** Adds a piece, which is not empty, to the open string. */
  append(piece: string): void {
    if (this.#highSurrogate === '' && !isHighSurrogate(piece.charCodeAt(piece.length - 1)))
      return this.grow(piece);
    const text = this.#highSurrogate + piece;
    const end = text.length - Number(isHighSurrogate(text.charCodeAt(text.length - 1)));
    this.#highSurrogate = text.slice(end);
    if (end > 0) this.grow(text.slice(0, end));
  }

  /** Like `append`, where no surrogate pair can be split. */
  grow(text: string): void {
    if (this.#source) this.#unreadEnd += text.length;
    else this.#text.append(text);
    if (this.#hidden) return;
    this.version++;
    this.observer?.delta((this.#textPath ??= this.pathOf(this.#textKey!)), text, this.#textNames);
  }

  /** Closes the open string, and gives it. */
  closeText(): string {
    if (this.#highSurrogate !== '') this.grow(this.#highSurrogate);
    this.#readSource();
    const text = (this.#branch.container[this.#textKey!] = this.#text.take());
    this.#highSurrogate = '';
    this.#textKey = this.#source = undefined;
    return text;
  }

  /** Says that a field of the innermost open branch is whole, and as its schema wants it. */
  ready(key: Key, names?: Names): void {
    if (names) for (const name of names) this.readyNames.add(name);
    if (this.#branch === this.#base) this.isReady = true;
    if (!this.observer) return;
    const path = this.pathOf(key);
    if (this.#hidden) this.#heldEvents.push([path, this.#branch.container[key], names]);
    else this.observer.ready(path, this.#branch.container[key], names);
  }

  /** Leaves all that is open within `outer` as it stands, never to be finished. */
  abandon(outer: Branch): void {
    const abandoned = (this.#abandoned ??= new Set());
    if (this.#textKey !== undefined) {
      abandoned.add(JSON.stringify(this.pathOf(this.#textKey)));
      this.closeText();
    }
    this.#branch = this.#hidden?.parent ?? this.#branch;
    this.#hidden = undefined;
    this.#heldEvents = [];
    while (this.#branch !== outer) {
      abandoned.add(JSON.stringify(this.pathOf(this.#branch.key, this.#branch.parent)));
      this.close();
    }
  }

  /** Takes back all that was built. */
  cancel(): void {
    const hasShown = this.#base.size > 0;
    this.#branch = this.#base = branchOf([], undefined, 0);
    this.#hidden = this.#textKey = this.#source = this.#abandoned = undefined;
    this.#heldEvents = [];
    this.#highSurrogate = '';
    this.#text.take();
    this.readyNames.clear();
    this.isReady = false;
    if (!hasShown) return;
    this.version++;
    this.observer?.cancel();
  }

  /** A closed container, in as little memory as it can take. A short list has grown past its own size. */
  #compact({ container, size }: Branch): object {
    const isList = Array.isArray(container);
    if (size > 0) return isList && size < SHORT_LIST ? shallowCopy(container) : container;
    if (++this.#empties <= MAX_EMPTIES) return container;
    return isList ? EMPTY_LIST : Object.keys(container).length === 0 ? EMPTY_OBJECT : container;
  }

  #readSource(): void {
    if (!this.#source) return;
    this.#text.append(this.#source.slice(this.#unreadStart, this.#unreadEnd));
    this.#unreadStart = this.#unreadEnd;
  }

  #copy(): unknown {
    this.#readSource();
    let key = this.#hidden ? undefined : this.#textKey;
    let inner: unknown = key === undefined ? undefined : this.#text.text;
    for (let branch = this.#hidden?.parent ?? this.#branch; branch.parent; branch = branch.parent) {
      const copy = shallowCopy(branch.container);
      if (key !== undefined) copy[key] = inner;
      branch.copyVersion = this.version;
      inner = branch.copy = copy;
      key = branch.key;
    }
    return key === undefined ? this.#base.container[0] : inner;
  }
}
