import { malformed } from '../../stream/providers/errors.js';

export interface McpTool {
  name: string;
  description?: string;
  inputSchema: object;
  annotations?: { readOnlyHint?: boolean; destructiveHint?: boolean };
  execution?: { taskSupport?: string };
}

/** The part of an MCP `Client` that is used, from `@modelcontextprotocol/sdk` 1 or `@modelcontextprotocol/client` 2. */
export interface McpClient {
  listTools(params?: { cursor?: string }): Promise<{ tools: McpTool[]; nextCursor?: string }>;
  callTool(params: { name: string; arguments?: Record<string, unknown> }, ...rest: never[]): Promise<object>;
  readonly transport?: { onmessage?(message: object, extra?: never): void };
  getServerCapabilities?(): { tools?: { listChanged?: boolean } } | undefined;
  getProtocolEra?(): string | undefined;
  listen?(
    filter: { toolsListChanged: true },
    options: { timeout: number },
  ): Promise<{ closed: Promise<unknown> }>;
}

/** The tool's own time-out is the one that counts, so the SDK's is put as far off as a timer goes. */
const NO_TIMEOUT = 2 ** 31 - 1;

export function callTool(
  client: McpClient,
  params: { name: string; arguments: Record<string, unknown> },
  options: { signal: AbortSignal; onprogress: (progress: unknown) => void },
): Promise<object> {
  // Version 1 takes a result's schema before the options. Version 2 would ignore a third argument without a word.
  const isVersion2 = client.getProtocolEra !== undefined || client.callTool.length === 2;
  const rest = [...(isVersion2 ? [] : [undefined]), { ...options, timeout: NO_TIMEOUT }];
  return client.callTool(params, ...(rest as never[]));
}

/** Every page of the server's tools. A cursor means nothing to a client, so an empty one is followed too. */
export async function listTools(client: McpClient): Promise<McpTool[]> {
  const tools = new Map<string, McpTool>();
  const cursors = new Set<string>();
  for (let cursor: string | undefined; ; cursors.add(cursor)) {
    const page = await client.listTools(cursor === undefined ? undefined : { cursor });
    for (const tool of page.tools) tools.set(tool.name, tool);
    cursor = page.nextCursor ?? undefined;
    if (cursor === undefined) return [...tools.values()];
    if (!cursors.has(cursor)) continue;
    // Some servers end with an empty cursor, and answer it with their first page.
    if (cursors.has('')) return [...tools.values()];
    throw malformed("The MCP server's list of tools goes round in a circle");
  }
}
