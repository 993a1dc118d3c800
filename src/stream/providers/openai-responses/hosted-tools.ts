import type { ReplyWriter } from '../reply/reply-writer.js';

export interface ServerItem {
  type: string;
  id?: string;
  name?: string;
  status?: string;
  execution?: string;
  arguments?: unknown;
  action?: { sources?: unknown };
  queries?: unknown;
  code?: unknown;
  results?: unknown;
  outputs?: unknown;
  output?: unknown;
  error?: unknown;
  tools?: unknown;
}

const FINISHED_CALL = /^(web_search|file_search|code_interpreter|image_generation|mcp)_call$/;

/** Reads the items that tell of tools which OpenAI runs itself. */
export class HostedTools {
  readonly #reply: ReplyWriter;
  #toolSearch: ServerItem | undefined;

  constructor(reply: ReplyWriter) {
    this.#reply = reply;
  }

  read(item: ServerItem): void {
    const { type, id, status, action, queries, code } = item;
    if (type === 'tool_search_call') this.#toolSearch = item;
    if (type === 'tool_search_output' && item.execution === 'server')
      this.#reply.providerCall(
        this.#toolSearch?.id ?? id,
        'tool_search',
        this.#toolSearch?.arguments,
        item.tools,
      );
    if (!FINISHED_CALL.test(type)) return;
    const { sources, ...asked } = action ?? {};
    const input = item.arguments ?? { ...asked, ...(queries !== undefined && { queries }), code };
    // Most results come only if the request's `include` asks for them.
    const result = item.results ?? item.outputs ?? item.output ?? item.error ?? sources ?? { status };
    this.#reply.providerCall(id, item.name ?? type.replace(/_call$/, ''), input, result);
  }
}
