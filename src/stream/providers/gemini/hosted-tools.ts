import type { ReplyWriter } from '../reply/reply-writer.js';

export interface ServerPart {
  executableCode?: { id?: string; language?: string; code?: string };
  codeExecutionResult?: { id?: string; outcome?: string; output?: string };
  toolCall?: { id?: string; toolType?: string; args?: unknown };
  toolResponse?: { id?: string; toolType?: string; response?: unknown };
}

export interface Grounding {
  webSearchQueries?: string[];
  /** Each has one field, such as `web` or `maps`. */
  groundingChunks?: Record<string, { uri?: string; title?: string } | undefined>[];
}

/** Reads what Gemini tells of the tools that it runs itself. */
export class HostedTools {
  readonly #reply: ReplyWriter;
  /** The input of each call that awaits its result. Older models give no id, and make one call at a time. */
  readonly #inputs = new Map<string | undefined, unknown>();
  #hasSearched = false;

  constructor(reply: ReplyWriter) {
    this.#reply = reply;
  }

  read({ executableCode: code, codeExecutionResult: ran, toolCall, toolResponse }: ServerPart): void {
    if (code) this.#inputs.set(code.id, { language: code.language, code: code.code });
    if (toolCall) this.#inputs.set(toolCall.id, toolCall.args);
    if (ran) this.#finish(ran.id, 'code_execution', { outcome: ran.outcome, output: ran.output });
    if (toolResponse)
      this.#finish(toolResponse.id, toolResponse.toolType?.toLowerCase() ?? 'tool', toolResponse.response);
  }

  /** Unless Gemini was asked to show its calls, a search shows only here. */
  readGrounding({ webSearchQueries: queries, groundingChunks = [] }: Grounding): void {
    const pages = groundingChunks
      .flatMap((chunk) => Object.values(chunk))
      .flatMap((page) => (page?.uri ? { url: page.uri, title: page.title } : []));
    if (queries?.length && !this.#hasSearched) {
      this.#hasSearched = true;
      this.#reply.providerCall(undefined, 'google_search', { queries }, pages);
    }
    for (const { url, title } of pages) this.#reply.source(url, title);
  }

  #finish(id: string | undefined, name: string, result: unknown): void {
    this.#hasSearched ||= name.startsWith('google_search');
    this.#reply.providerCall(id, name, this.#inputs.get(id), result);
    this.#inputs.delete(id);
  }
}
