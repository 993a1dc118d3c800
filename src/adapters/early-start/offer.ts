import { parseJson } from '../../core/json/values.js';

/** The tools that a request offers the model. Its body is parsed only if that is asked. */
export class Offer {
  readonly #body: unknown;
  #tools: string | undefined;

  constructor(body: unknown) {
    this.#body = body;
  }

  /** A tool that the framework left off its list is not to run, even if the model names it. */
  leavesOut(name: string): boolean {
    return this.#list !== '' && !this.#has(name);
  }

  /** False for a body that cannot be read. */
  hasNoneOf(names: string[]): boolean {
    return typeof this.#body === 'string' && !names.some((name) => this.#has(name));
  }

  #has(name: string): boolean {
    return this.#list.includes(`"name":${JSON.stringify(name)}`);
  }

  /** As JSON, since each wire nests the names in its own way. */
  get #list(): string {
    if (typeof this.#body !== 'string') return '';
    return (this.#tools ??=
      JSON.stringify((parseJson(this.#body) as { tools?: unknown } | null)?.tools) ?? '');
  }
}
