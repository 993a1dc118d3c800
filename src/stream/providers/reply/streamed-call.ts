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
 * One tool call of a reply. Nothing is sent before its name is complete. Arguments that later fragments could
 * replace are held back, so that no tool starts on a server's placeholder.
 */
export class StreamedCall {
  id: string | undefined;
  name = '';
  signature: string | undefined;
  /** No more fragments are expected, so its provisional arguments may be sent once another call begins. */
  mayCommit = false;
  readonly #send: (chunk: Omit<ToolCallChunk, 'type' | 'index'>) => void;
  readonly #text = new TextBuffer();
  #isNameSent = false;
  #last = '';
  #isWhole: boolean | undefined = false;
  /** The arguments, unless others come. */
  #provisional = '';

  constructor(send: (chunk: Omit<ToolCallChunk, 'type' | 'index'>) => void) {
    this.#send = send;
  }

  get isNameSent(): boolean {
    return this.#isNameSent;
  }

  get isBlank(): boolean {
    return this.#last === '';
  }

  get hasProvisionalArguments(): boolean {
    return this.#provisional !== '';
  }

  /** Whether the arguments so far are a whole object. */
  get isWhole(): boolean {
    return (this.#isWhole ??= parseJson(this.#text.text) !== undefined);
  }

  /** Sends the name, with whatever arguments came before it. `whole` is for a call that has no fragments. */
  sendName(whole?: string): void {
    if (whole !== undefined) this.#add(whole);
    if (this.#isNameSent || !this.name.trim()) return;
    this.#isNameSent = true;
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
    if (this.isBlank && EMPTY_OBJECT.test(fragment)) return this.setProvisional(fragment);
    if (this.#last === '}' && fragment.trimStart().startsWith('{') && this.isWhole)
      return this.#checkRepeat(fragment);
    this.#add(fragment);
  }

  /** Arguments that count only if no fragments come. */
  setProvisional(json: string): void {
    this.#provisional = json;
  }

  /** All the arguments, from a closing event. Whatever was streamed must agree with them. */
  complete(json: string): void {
    const { text } = this.#text;
    this.mayCommit = true;
    if (json.startsWith(text)) this.append(json.slice(text.length));
    else if (this.isBlank) this.append(json);
    else if (json) this.#checkRepeat(json);
    if (!EMPTY_OBJECT.test(this.#provisional)) this.commitProvisional();
  }

  /** Sends the provisional arguments, if no fragments have replaced them. */
  commitProvisional(): void {
    if (!this.#provisional || !this.isBlank) return;
    this.sendName();
    this.#add(this.#provisional);
  }

  #add(fragment: string): void {
    const last = fragment.trimEnd().at(-1);
    if (last) [this.#last, this.#isWhole] = [last, last === '}' ? undefined : false];
    this.#text.append(fragment);
    if (this.#isNameSent) this.#send({ arguments: fragment });
  }

  #checkRepeat(json: string): void {
    const isSame = EMPTY_OBJECT.test(json) || canonicalInput(json) === canonicalInput(this.#text.text);
    if (!isSame) throw malformed('A tool call was given two different sets of arguments');
  }
}
