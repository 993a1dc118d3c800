import { fingerprint } from '../../common/hash.js';
import { attachmentsOf, callsOf, withCalls } from '../../protocol/messages.js';
import type { FunctionTool, Message } from '../../protocol/model.js';

/** What a message says, whichever way it has been stored. */
export function comparableText(message: Message): string {
  const calls = callsOf(message).map(({ id, name, arguments: input }) => [id, name, input]);
  const attachments = attachmentsOf(message).map(({ url }) => [url.length, url.slice(-200)]);
  return JSON.stringify([message.role, message.content, calls, attachments]);
}

export function withoutSigned(message: Message): Message {
  if (message.signedUnder === undefined) return message;
  const { parts, signedUnder: _signedUnder, ...rest } = message;
  const kept = parts?.filter((part) => part.type !== 'opaque' || part.unsigned);
  const calls = callsOf(message).map(({ signature: _signature, ...call }) => call);
  const isNeeded = kept?.some(({ type }) => type !== 'text' && type !== 'call');
  return withCalls(isNeeded ? { ...rest, parts: kept } : rest, calls);
}

/** A provider refuses signed reasoning once anything before it has changed. This tells what it was signed under. */
export class SignatureCheck {
  readonly #messages: readonly Message[];
  readonly #setting: () => string;
  #chain: string;
  #read = 0;

  constructor(
    model: string,
    system: string,
    tools: FunctionTool[] | undefined,
    messages: readonly Message[],
  ) {
    let setting: string | undefined;
    this.#setting = (): string => (setting ??= fingerprint(JSON.stringify([system, tools, 0])));
    this.#messages = messages;
    this.#chain = model;
  }

  /** The fingerprint of all that comes before a message, by default the coming reply. `index` never goes down. */
  before(index = this.#messages.length): string {
    while (this.#read < index)
      this.#chain = fingerprint(this.#chain + comparableText(this.#messages[this.#read++]!));
    return `${this.#setting()}:${this.#chain}`;
  }

  /**
   * The messages without the reasoning that no longer holds. The round being answered keeps its own, which providers
   * demand. Stored messages of 0.1.0 name only their setting, and so hold while the conversation `isWhole`.
   */
  valid(isWhole: boolean, isMidTurn: boolean): readonly Message[] {
    if (!this.#messages.some(({ signedUnder }) => signedUnder !== undefined)) return this.#messages;
    const latest = isMidTurn ? this.#messages.findLastIndex(({ role }) => role === 'assistant') : -1;
    return this.#messages.map((message, index) => {
      const { signedUnder, toolCalls } = message;
      if (signedUnder === undefined || (index === latest && toolCalls)) return message;
      const holds = signedUnder === this.before(index) || (isWhole && signedUnder === this.#setting());
      return holds ? message : withoutSigned(message);
    });
  }
}
