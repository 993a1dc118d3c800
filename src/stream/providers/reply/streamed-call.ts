import { canonicalInput } from '../../../core/json/canonical.js';
import { stringifyExact } from '../../../core/json/exact.js';
import { parseJson } from '../../../core/json/values.js';
import { TextBuffer } from '../../../common/text-buffer.js';
import type { ToolCallChunk } from '../../../protocol/model.js';
import { malformed } from '../errors.js';

const EMPTY_OBJECT = /^\s*\{\s*\}\s*$/;

/** Arguments as JSON text, whether they came as that or as an object. */
export function argumentsText(value: unknown): string {
  return typeof value === 'string'
    ? value
    : value === undefined || value === null
      ? ''
      : stringifyExact(value);
}

/**
 * One tool call of a reply. Nothing of it goes out before its name is whole, and nothing that later fragments
 * could still replace, so that no tool starts on what a server only put in a field for the time being.
 */
export class StreamedCall {
  id: string | undefined;
  name = '';
  signature: string | undefined;
  /** It is known to have ended, or at least to be no opener, so its stand-in may go out once another call begins. */
  mayRelease = false;
  readonly #send: (chunk: Omit<ToolCallChunk, 'type' | 'index'>) => void;
  readonly #text = new TextBuffer();
  #isAnnounced = false;
  #last = '';
  #isWhole: boolean | undefined = false;
  /** The arguments, unless others come. */
  #standIn = '';

  constructor(send: (chunk: Omit<ToolCallChunk, 'type' | 'index'>) => void) {
    this.#send = send;
  }

  get isAnnounced(): boolean {
    return this.#isAnnounced;
  }

  get isBlank(): boolean {
    return this.#last === '';
  }

  get hasStandIn(): boolean {
    return this.#standIn !== '';
  }

  /** Whether the arguments so far are a whole object. */
  get isWhole(): boolean {
    return (this.#isWhole ??= parseJson(this.#text.text) !== undefined);
  }

  /** Sends the name, with whatever arguments came before it. `whole` is for a call that has no fragments. */
  announce(whole?: string): void {
    if (whole !== undefined) this.#add(whole);
    if (this.#isAnnounced || !this.name.trim()) return;
    this.#isAnnounced = true;
    const { id, signature } = this;
    this.#send({
      name: this.name.trim(),
      arguments: this.#text.text,
      ...(id && { id }),
      ...(signature && { signature }),
    });
  }

  /** For a signature that comes after the name has gone out. */
  sign(signature: string | undefined): void {
    if (!signature || this.signature) return;
    this.signature = signature;
    this.#send({ arguments: '', signature });
  }

  append(fragment: string | null | undefined): void {
    if (!fragment) return;
    if (this.isBlank && EMPTY_OBJECT.test(fragment)) return this.offer(fragment);
    if (this.#last === '}' && fragment.trimStart().startsWith('{') && this.isWhole)
      return this.#checkRepeat(fragment);
    this.#add(fragment);
  }

  /** Arguments that count only if no fragments come. */
  offer(json: string): void {
    this.#standIn = json;
  }

  /** All the arguments, from a closing event. Whatever was streamed must agree with them. */
  complete(json: string): void {
    const { text } = this.#text;
    this.mayRelease = true;
    if (json.startsWith(text)) this.append(json.slice(text.length));
    else if (this.isBlank) this.append(json);
    else if (json) this.#checkRepeat(json);
    if (!EMPTY_OBJECT.test(this.#standIn)) this.release();
  }

  /** No fragments have come in the stand-in's place. */
  release(): void {
    if (!this.#standIn || !this.isBlank) return;
    this.announce();
    this.#add(this.#standIn);
  }

  #add(fragment: string): void {
    const last = fragment.trimEnd().at(-1);
    if (last) [this.#last, this.#isWhole] = [last, last === '}' ? undefined : false];
    this.#text.append(fragment);
    if (this.#isAnnounced) this.#send({ arguments: fragment });
  }

  #checkRepeat(json: string): void {
    const isSame = EMPTY_OBJECT.test(json) || canonicalInput(json) === canonicalInput(this.#text.text);
    if (!isSame) throw malformed('A tool call was given two different sets of arguments');
  }
}
