// An MCP server on stdio, whose list of tools comes one to a page.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const text = (value) => ({ type: 'text', text: value });
let cancellations = 0;

const TOOLS = {
  double: ({ n }) => ({ content: [text('Doubled')], structuredContent: { n: n * 2 } }),
  echo: (args) => ({ content: [text(JSON.stringify(args, null, 1))], structuredContent: args }),
  fail: () => ({ content: [text('No such row')], isError: true }),
  picture: () => ({ content: [text('A dot'), { type: 'image', mimeType: 'image/png', data: 'QUJD' }] }),
  hang: (_args, { signal }) => new Promise(() => signal.addEventListener('abort', () => cancellations++)),
  cancellations: () => ({ content: [text(`${cancellations}`)] }),
};
const names = Object.keys(TOOLS);

const server = new Server({ name: 'test', version: '1' }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
  const index = Number(params?.cursor ?? 0);
  const inputSchema = { type: 'object', properties: { n: { type: 'number' } } };
  const tools = [{ name: names[index], inputSchema, annotations: { readOnlyHint: index === 0 } }];
  return { tools, nextCursor: index + 1 < names.length ? `${index + 1}` : undefined };
});
server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) =>
  TOOLS[params.name](params.arguments, extra),
);
await server.connect(new StdioServerTransport());
