import { fingerprint } from '../../common/hash.js';
import { callsOf } from '../../protocol/messages.js';
import type { Message } from '../../protocol/model.js';
import { comparableText } from '../loop/signed.js';

const TOKENS_OF_ATTACHMENT = 1000;

/** About four characters of ASCII to a token, and one of anything else. */
export function tokensOf(message: Message): number {
  const text = [message.content, ...callsOf(message).map((call) => call.arguments)].join('');
  const ascii = text.replace(/[^\0-\x7f]+/g, '').length;
  const attachments = message.parts?.filter(({ type }) => type === 'image' || type === 'file').length ?? 0;
  return 4 + ascii / 4 + (text.length - ascii) + attachments * TOKENS_OF_ATTACHMENT;
}

/** Running totals over a run's messages, so that each is measured once and not at every step. */
export class MessageIndex {
  messages: readonly Message[] = [];
  /** Where the system's and the user's messages stand. */
  readonly prompts: number[] = [];
  /** At `n`: the tokens, and the fingerprint, of the first `n` messages. */
  readonly #tokens = [0];
  readonly #fingerprints = [fingerprint('')];

  update(messages: readonly Message[]): this {
    let same = 0;
    while (same < messages.length && messages[same] === this.messages[same]) same++;
    this.messages = messages;
    this.#tokens.splice(same + 1);
    this.#fingerprints.splice(same + 1);
    while (this.prompts.at(-1)! >= same) this.prompts.pop();
    for (let index = same; index < messages.length; index++) {
      const message = messages[index]!;
      this.#tokens.push(this.#tokens[index]! + tokensOf(message));
      if (message.role === 'system' || message.role === 'user') this.prompts.push(index);
    }
    return this;
  }

  tokensFrom(index: number): number {
    return this.#tokens.at(-1)! - this.#tokens[index]!;
  }

  /** Undefined if there are not that many. */
  fingerprintOfFirst(count: number): string | undefined {
    const known = this.#fingerprints;
    for (let index = known.length - 1; index < Math.min(count, this.messages.length); index++)
      known.push(fingerprint((index > 0 ? ',' : '') + comparableText(this.messages[index]!), known[index]));
    return known[count];
  }
}
