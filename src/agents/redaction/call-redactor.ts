import { resolveName } from '../../tools/tool-name.js';
import type { ToolTable } from '../../tools/tool-table.js';
import type { Redactor } from './redactor.js';

/** Redacts what a reply writes as a call and no tool gets: a name that is prose, and the input of a tool that is not there. */
export class CallRedactor {
  readonly #redactor: Redactor;
  readonly #tools: ToolTable;
  /** Each text is redacted once, so that all its copies agree. */
  readonly #done = new Map<string, string>();

  constructor(redactor: Redactor, tools: ToolTable) {
    this.#redactor = redactor;
    this.#tools = tools;
  }

  /** The real name of the tool that is meant, if there is one. */
  toolOf(written: string): string | undefined {
    const name = resolveName(this.#tools, written, true);
    return this.#tools.has(name) ? name : undefined;
  }

  name(written: string): string {
    if (this.#tools.has(written)) return written;
    const [redacted, tool] = [this.#text(written), this.toolOf(written)];
    // No rule may change which tool runs.
    return redacted && this.toolOf(redacted) === tool ? redacted : (tool ?? 'unknown');
  }

  input<Input extends string | null>(written: string, input: Input): Input | string {
    return input === null || this.toolOf(written) ? input : this.#text(input);
  }

  #text(text: string): string {
    if (!this.#done.has(text)) this.#done.set(text, this.#redactor.json(text));
    return this.#done.get(text)!;
  }
}
