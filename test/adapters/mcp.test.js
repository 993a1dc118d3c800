import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { serve } from '@hono/node-server';
import {
  Client as Client2,
  StreamableHTTPClientTransport,
  InMemoryTransport as Transport2,
} from '@modelcontextprotocol/client';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport as Transport1 } from '@modelcontextprotocol/sdk/inMemory.js';
import { Server as Server1 } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { createMcpHandler, McpServer, Server as Server2 } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { ToolRegistry } from 'stepstream';
import { mcpTools } from 'stepstream/adapters';
import { createAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { calling, settleDown } from '../support/calls.js';
import { ofType, ran } from '../support/steps.js';

const INFO = { name: 'test', version: '1' };
const CAPABILITIES = { capabilities: { tools: { listChanged: true } } };
const text = (value) => ({ type: 'text', text: value });
const says = (...content) => ({ run: () => ({ content }) });
const namesOf = (tools) => tools.map(({ name }) => name);
const play = (tools, ...calls) =>
  ran(createAgent({ model: scriptedModel([calling(...calls), 'ok']), tools }));
const told = async (tools, ...calls) => (await play(tools, ...calls)).end.messages[1];

/** One tool to a page. The second page's cursor is empty. */
function pageOf(tools, cursor) {
  const index = cursor === '' ? 1 : Number(cursor ?? 0);
  const all = Object.entries(tools).map(([name, { run: _run, ...about }]) => ({
    name,
    inputSchema: { type: 'object' },
    ...about,
  }));
  const nextCursor = index + 1 >= all.length ? undefined : index ? `${index + 1}` : '';
  return { tools: all.slice(index, index + 1), nextCursor };
}

async function version1(tools, options) {
  const server = new Server1(INFO, CAPABILITIES);
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => pageOf(tools, params?.cursor));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, sendNotification }) =>
    tools[params.name].run(params, { signal, notify: sendNotification }),
  );
  const [near, far] = Transport1.createLinkedPair();
  const client = new Client1(INFO, options);
  await Promise.all([server.connect(far), client.connect(near)]);
  return { client, server };
}

const version2 = (era) => async (tools, options) => {
  const server = new Server2(INFO, CAPABILITIES);
  server.setRequestHandler('tools/list', ({ params }) => pageOf(tools, params?.cursor));
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => tools[params.name].run(params, mcpReq));
  const [near, far] = Transport2.createLinkedPair();
  serveStdio(() => server, { transport: far });
  const versionNegotiation = { mode: era === 'modern' ? { pin: '2026-07-28' } : 'legacy' };
  const client = new Client2(INFO, { ...options, versionNegotiation });
  await client.connect(near);
  expect(client.getProtocolEra()).toBe(era);
  return { client, server };
};

describe.each([
  ['version 1', version1],
  ['version 2', version2('legacy')],
  ['version 2, on the protocol of 2026', version2('modern')],
])('MCP %s', (version, start) => {
  async function connect(served, settings, options) {
    const { client, server } = await start(served, options);
    onTestFinished(() => client.close());
    return { client, server, tools: await mcpTools(client, settings) };
  }

  test('every page is listed, and only a read-only tool has no side effects', async () => {
    const { tools } = await connect({ a: { annotations: { readOnlyHint: true } }, b: {}, c: {} });
    expect(tools.map(({ sideEffects }) => sideEffects)).toEqual([false, true, true]);
  });

  test.each([
    ['paused', { destructiveHint: true }, {}],
    ['paused', { destructiveHint: true }, { sensitive: undefined }],
    ['answered', { destructiveHint: true }, { sensitive: false }],
    ['answered', { destructiveHint: false }, {}],
    ['answered', {}, {}],
  ])('a run is %s by a tool that says %j, with the settings %j', async (outcome, annotations, drop) => {
    const run = vi.fn(() => ({ content: [] }));
    const { tools } = await connect({ drop: { annotations, run } }, { drop });
    expect((await play(tools, 'drop')).end.outcome).toBe(outcome);
    expect(run).toHaveBeenCalledTimes(outcome === 'paused' ? 0 : 1);
  });

  // The later protocol has no such field.
  test.skipIf(version.includes('2026'))('a tool that requires a task is not offered', async () => {
    const needing = (taskSupport) => ({ execution: { taskSupport } });
    expect(namesOf((await connect({ a: needing('required'), b: needing('optional') })).tools)).toEqual(['b']);
  });

  test('a call that is given up is cancelled on the server', async () => {
    const cancelled = vi.fn();
    const run = (_params, { signal }) => new Promise(() => signal.addEventListener('abort', cancelled));
    const { tools } = await connect({ hang: { run } }, { hang: { timeout: 200 } });
    expect((await told(tools, 'hang')).content).toContain('timed out');
    await vi.waitFor(() => expect(cancelled).toHaveBeenCalled());
  });

  test("progress is the call's", async () => {
    const steps = [
      { progress: 1, total: 2, message: 'Half' },
      { progress: 2, total: 2 },
    ];
    async function run({ _meta: { progressToken } }, { notify }) {
      for (const step of steps)
        await notify({ method: 'notifications/progress', params: { progressToken, ...step } });
      await settleDown();
      return { content: [] };
    }
    const { events } = await play((await connect({ slow: { run } })).tools, 'slow');
    expect(ofType(events, 'toolProgress').map(({ data }) => data)).toEqual(steps);
  });

  test.each([
    [[text('Doubled')], 'Doubled\n{"n":4,"m":1}'],
    [[text('{ "m": 1, "n": 4 }')], '{ "m": 1, "n": 4 }'],
    [[], '{"n":4,"m":1}'],
  ])(
    'structured content beside %j is the value, and the model hears it once',
    async (content, observation) => {
      const { tools } = await connect({
        go: { run: () => ({ content, structuredContent: { n: 4, m: 1 } }) },
      });
      const [end] = ofType((await play(tools, 'go')).events, 'toolResult');
      expect([end.result, end.observation]).toEqual([{ n: 4, m: 1 }, observation]);
    },
  );

  test("a wrapper's value is told in the place of the server's words", async () => {
    const {
      tools: [go],
    } = await connect({ go: { run: () => ({ content: [text('A secret')], structuredContent: { n: 4 } }) } });
    const execute = async (...given) => ({ twice: (await go.execute(...given)).n * 2 });
    expect((await told([{ ...go, execute }], 'go')).content).toBe('{"twice":8}');
  });

  test('isError is a failure', async () => {
    const { tools } = await connect({
      go: { run: () => ({ content: [text('No such row')], isError: true }) },
    });
    expect(await told(tools, 'go')).toMatchObject({ content: 'Error: No such row', isError: true });
  });

  test('the UI gets every file, and the model those that it can read, and links by name', async () => {
    const blob = (name, mimeType) => ({
      type: 'resource',
      resource: { uri: `file:///out/${name}`, mimeType, blob: 'QUJD' },
    });
    const go = says(
      { type: 'image', mimeType: 'image/png', data: 'QUJD' },
      blob('a.pdf', 'application/pdf'),
      blob('b.zip', 'application/zip'),
      { type: 'resource_link', uri: 'db://7', name: 'Sales report', description: 'For May' },
    );
    const { events, end } = await play((await connect({ go })).tools, 'go');
    expect(ofType(events, 'toolResult')[0].result[2]).toMatchObject({ type: 'file', name: 'b.zip' });
    expect(end.messages[1].parts).toEqual([
      text('[file b.zip application/zip]\n[resource_link "Sales report" db://7 (For May)]'),
      { type: 'image', url: 'data:image/png;base64,QUJD', mediaType: 'image/png' },
      { type: 'file', url: 'data:application/pdf;base64,QUJD', mediaType: 'application/pdf', name: 'a.pdf' },
    ]);
  });

  test("a loose pattern is checked, and one of another language's is left to the server", async () => {
    const properties = { a: { pattern: String.raw`^[a-z\_\-]+$` }, b: { pattern: '(?P<x>b)' } };
    const { tools } = await connect({
      go: { inputSchema: { type: 'object', properties }, ...says(text('Ran')) },
    });
    expect(tools[0].parameters.properties).toEqual(properties);
    expect((await told(tools, ['go', '{"a":"a_b","b":"b"}'])).content).toBe('Ran');
    expect((await told(tools, ['go', '{"a":"A"}'])).content).toContain('Invalid input');
  });

  test('a tool that a call brings is offered in the next request', async () => {
    const served = { open: {} };
    const { tools, server } = await connect(served);
    served.open.run = async () => {
      served.extra = says(text('Extra'));
      await server.sendToolListChanged();
      return { content: [] };
    };
    const model = scriptedModel([calling('open'), calling('extra'), 'ok']);
    const { end } = await ran(createAgent({ model, tools }));
    expect(model.requests.map((request) => request.tools.length)).toEqual([1, 2, 2]);
    expect(end.state.toolHistory[1].observation).toBe('Extra');
  });

  test("a change keeps the settings, a registry's other tools and the user's own handler", async () => {
    const [served, onChanged] = [{ a: {}, b: {} }, vi.fn()];
    const listChanged = { tools: { onChanged, debounceMs: 0, autoRefresh: false } };
    const { client, server } = await connect(served, {}, { listChanged });
    const registry = new ToolRegistry({ own: () => 1 });
    await mcpTools(client, { b: { sensitive: true } }, { registry });
    await collectGarbage();
    delete served.a;
    served.c = {};
    await server.sendToolListChanged();
    await vi.waitFor(() => expect([...new Map(registry).keys()]).toEqual(['own', 'b', 'c']));
    expect([registry.get('b').sensitive, onChanged.mock.calls.length > 0]).toEqual([true, true]);
  });

  test("a server cannot take the place of the user's tool", async () => {
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const [served, own] = [{ a: {} }, () => 1];
    const { client, server } = await connect(served);
    const registry = new ToolRegistry({ own });
    await mcpTools(client, {}, { registry });
    served.own = {};
    await server.sendToolListChanged();
    await vi.waitFor(() => expect(warn).toHaveBeenCalledWith(expect.stringContaining("'own'")));
    expect(registry.get('own')).toBe(own);
  });

  test('tools that nobody holds are let go', async () => {
    const { client } = await connect({ a: {} });
    const dropped = new WeakRef(await mcpTools(client));
    await collectGarbage();
    expect(dropped.deref()).toBeUndefined();
  });
});

test('over HTTP, changes are followed, also after a reconnection', async () => {
  const names = ['a'];
  const handler = createMcpHandler(() => {
    const server = new McpServer(INFO);
    for (const name of names) server.registerTool(name, {}, () => ({ content: [text(name)] }));
    return server;
  });
  const http = serve({
    fetch: (request) => handler.fetch(request),
    hostname: '127.0.0.1',
    port: 0,
    overrideGlobalObjects: false,
  });
  await once(http, 'listening');
  const client = new Client2(INFO, { versionNegotiation: { mode: 'auto' } });
  onTestFinished(() => client.close().finally(() => http.close()));
  const connect = () =>
    client.connect(new StreamableHTTPClientTransport(new URL(`http://127.0.0.1:${http.address().port}`)));
  await connect();
  const tools = await mcpTools(client);

  names.push('b');
  handler.notify.toolsChanged();
  await vi.waitFor(() => expect(namesOf(tools)).toEqual(['a', 'b']));

  await client.close();
  names.push('c');
  await connect();
  expect((await told(tools, 'b')).content).toBe('b');
  await vi.waitFor(() => expect(namesOf(tools)).toEqual(['a', 'b', 'c']));

  names.shift();
  handler.notify.toolsChanged();
  await vi.waitFor(() => expect(namesOf(tools)).toEqual(['b', 'c']));
});

async function collectGarbage() {
  setFlagsFromString('--expose-gc');
  await settleDown();
  runInNewContext('gc')();
}

test('a list that never ends is an error, unless its last cursor is only empty', async () => {
  const listing = (nextCursor) => ({
    listTools: async () => ({ tools: [{ name: 'a', inputSchema: {} }], nextCursor }),
  });
  await expect(mcpTools(listing('again'))).rejects.toThrow('circle');
  expect(namesOf(await mcpTools(listing('')))).toEqual(['a']);
});
