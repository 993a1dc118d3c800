import { checkKeys } from '../../common/checks.js';
import { invalid } from '../../common/errors.js';
import type { DefinedTool } from '../../protocol/tool.js';
import { defineTool } from '../../tools/define-tool.js';
import { ToolRegistry } from '../../tools/registry.js';
import { fromForeignSchema } from '../json-schema.js';
import { checkSettings, settingsFor, type ToolSettings } from '../settings.js';
import { callTool, type McpClient, type McpTool } from './client.js';
import { readResult, toModel } from './results.js';
import { type ToolListener, ToolFeed } from './tool-feed.js';

const DEFAULT_TIMEOUT = 60_000;

/** A feed holds its listeners weakly. This keeps each for as long as the array or the registry that it updates. */
const KEPT = new WeakMap<object, ToolListener[]>();

function convert(client: McpClient, tool: McpTool, settings: ToolSettings): DefinedTool {
  const { name, description = '', inputSchema, annotations } = tool;
  return defineTool({
    name,
    description,
    schema: fromForeignSchema<Record<string, unknown>>(inputSchema),
    dynamic: true,
    origin: client,
    sideEffects: annotations?.readOnlyHint !== true,
    sensitive: annotations?.destructiveHint === true,
    ...settingsFor(name, settings, DEFAULT_TIMEOUT),
    async execute(args, { signal, progress }) {
      const result = await callTool(client, { name, arguments: args }, { signal, onprogress: progress });
      await ToolFeed.of(client).catchUp(signal);
      return readResult(result);
    },
    toModel,
  });
}

/** A server never takes the place of a tool that is not its own. */
function replaceIn(registry: ToolRegistry, old: DefinedTool[], fresh: DefinedTool[]): void {
  const own = new Set<unknown>(old);
  const clash = fresh.find(({ name }) => registry.get(name) && !own.has(registry.get(name)));
  if (clash) throw invalid(`The registry already has a tool named '${clash.name}'`);
  for (const { name } of old) if (own.has(registry.get(name))) registry.deregister(name);
  for (const tool of fresh) registry.register(tool);
}

/**
 * The tools of a connected MCP client. Each has `sideEffects` unless it says that it is read-only, and is `sensitive`
 * if it says that it is destructive. The array follows the server's changes, and so does a `registry`, which can hold
 * other tools too.
 */
export async function mcpTools(
  client: McpClient,
  settings: ToolSettings = {},
  options: { registry?: ToolRegistry } = {},
): Promise<DefinedTool[]> {
  if (typeof client?.listTools !== 'function') throw invalid('mcpTools needs a connected MCP Client');
  checkKeys(options, ['registry'], 'mcpTools');
  const { registry } = options;
  if (registry && !(registry instanceof ToolRegistry)) throw invalid('registry must be a ToolRegistry');

  const tools: DefinedTool[] = [];
  const update: ToolListener = (listed) => {
    const fresh = listed
      .filter(({ execution }) => execution?.taskSupport !== 'required')
      .map((tool) => convert(client, tool, settings));
    if (registry) replaceIn(registry, tools, fresh);
    tools.splice(0, tools.length, ...fresh);
  };

  const feed = ToolFeed.of(client);
  const listed = await feed.current();
  checkSettings(
    settings,
    listed.map(({ name }) => name),
  );
  update(listed);
  feed.addListener(update);
  for (const owner of registry ? [tools, registry] : [tools])
    KEPT.set(owner, [...(KEPT.get(owner) ?? []), update]);
  return tools;
}
