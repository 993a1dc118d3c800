import { invalid } from '../common/errors.js';
import { parseJson } from '../json/values.js';
import { malformed } from '../providers/errors.js';
import type { DefinedTool } from '../protocol/tool.js';
import { defineTool } from '../tools/define-tool.js';
import { describeParts, type ResultPart } from '../tools/results.js';
import { fromJSONSchema } from './json-schema.js';
import { checkSettings, imageOf, resultOf, settingsFor, type ToolSettings } from './settings.js';

interface McpTool {
  name: string;
  description?: string;
  inputSchema: object;
  annotations?: { readOnlyHint?: boolean };
}

interface McpContent {
  type: string;
  text?: string;
  data?: string;
  mimeType?: string;
  uri?: string;
  resource?: { uri: string; text?: string; blob?: string; mimeType?: string };
}

interface McpResult {
  content?: McpContent[];
  structuredContent?: unknown;
  isError?: boolean;
}

/** The part of an MCP SDK's `Client` that is used. */
export interface McpClient {
  listTools(params?: { cursor?: string }): Promise<{ tools: McpTool[]; nextCursor?: string }>;
  callTool(
    params: { name: string; arguments?: Record<string, unknown> },
    resultSchema?: undefined,
    options?: { signal?: AbortSignal; timeout?: number },
  ): Promise<object>;
}

const DEFAULT_TIMEOUT = 60_000;
/** The tool's own time-out is the one that counts, so the SDK's is put as far off as a timer goes. */
const NO_TIMEOUT = 2 ** 31 - 1;

function toPart({ type, resource, ...own }: McpContent): ResultPart {
  const { text, mimeType, uri } = resource ?? own;
  const bytes = resource?.blob ?? own.data;
  if (bytes && mimeType?.startsWith('image/')) return imageOf(mimeType, bytes);
  return { type: 'text', text: text ?? `[${[type, mimeType, uri].filter(Boolean).join(' ')}]` };
}

function readResult({ content = [], structuredContent, isError }: McpResult): unknown {
  const parts = content.map(toPart);
  const json = JSON.stringify(structuredContent) as string | undefined;
  // A server should repeat its structured content as text, and need not.
  const isRepeated = parts.some(
    (part) => part.type === 'text' && JSON.stringify(parseJson(part.text)) === json,
  );
  if (json !== undefined && !isRepeated) parts.push({ type: 'text', text: json });
  if (isError) throw new Error(parts.length ? describeParts(parts) : 'The tool reported an error');
  return resultOf(parts);
}

async function listAll(client: McpClient): Promise<McpTool[]> {
  const tools: McpTool[] = [];
  const cursors = new Set<string>();
  for (let cursor: string | undefined; ; cursors.add(cursor)) {
    const page = await client.listTools(cursor === undefined ? undefined : { cursor });
    tools.push(...page.tools);
    if (!(cursor = page.nextCursor)) return tools;
    if (cursors.has(cursor)) throw malformed("The MCP server's list of tools goes round in a circle");
  }
}

/** The tools of a connected MCP client. Each has `sideEffects` unless it says that it is read-only. */
export async function mcpTools(client: McpClient, settings: ToolSettings = {}): Promise<DefinedTool[]> {
  if (typeof client?.listTools !== 'function') throw invalid('mcpTools needs a connected MCP Client');
  const tools = (await listAll(client)).map(({ name, description = '', inputSchema, annotations }) =>
    defineTool({
      name,
      description,
      schema: fromJSONSchema<Record<string, unknown>>(inputSchema),
      dynamic: true,
      sideEffects: annotations?.readOnlyHint !== true,
      ...settingsFor(name, settings, DEFAULT_TIMEOUT),
      execute: async (args, { signal }) =>
        readResult(
          await client.callTool({ name, arguments: args }, undefined, { signal, timeout: NO_TIMEOUT }),
        ),
    }),
  );
  return checkSettings(settings, tools);
}
