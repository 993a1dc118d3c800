import { HttpAgent } from '@ag-ui/client';
import { EventSchemas } from '@ag-ui/core/schemas';
import { DefaultChatTransport, readUIMessageStream } from 'ai';
import { writeSSE } from 'stepstream/node';
import { describe, expect, test } from 'vitest';
import { failedRun, RUNS } from '../../support/runs.js';
import { serve } from '../../support/server.js';

describe("the AI SDK's client", () => {
  async function read(events) {
    const { url } = await serve((response) => writeSSE(events, response, { protocol: 'ai-sdk' }));
    const stream = await new DefaultChatTransport({ api: url }).sendMessages({
      chatId: 'c',
      messages: [],
      trigger: 'submit-message',
    });
    const errors = [];
    let parts;
    for await (const message of readUIMessageStream({
      stream,
      onError: ({ message }) => errors.push(message),
    }))
      ({ parts } = message);
    return { errors, parts, tools: parts.filter(({ type }) => type.startsWith('tool-')) };
  }

  test.each(Object.entries(RUNS))(
    'reads %s, with only the answer as text and nothing left open',
    async (_name, run) => {
      const { parts, errors } = await read(run());
      expect(errors).toEqual([]);
      expect(parts.filter(({ type }) => type === 'text')).toMatchObject([{ text: 'Otters swim' }]);
      expect(parts.filter(({ state = '' }) => /streaming|^input/.test(state))).toEqual([]);
    },
  );

  test("sees each tool's input and result", async () => {
    expect((await read(RUNS.react())).tools).toMatchObject([
      {
        type: 'tool-GADGET',
        state: 'output-available',
        input: { input: 'GADGET "in"' },
        output: 'GADGET output',
      },
      {
        type: 'tool-GADGET_broken',
        state: 'output-error',
        input: { n: 1 },
        errorText: 'The tool failed',
      },
    ]);
  });

  test.each(['cancelled while running', 'cancelled while written'])('sees an action %s', async (name) => {
    expect((await read(RUNS[name]())).tools).toMatchObject([
      { state: 'output-error', errorText: expect.stringContaining('Cancelled') },
    ]);
  });

  test('sees an error', async () => {
    expect(await read(failedRun())).toMatchObject({
      errors: ['Too slow'],
      tools: [{ state: 'output-error' }],
    });
  });
});

describe("AG-UI's client", () => {
  async function read(run) {
    const { url } = await serve((response, _index, { body }) =>
      writeSSE(run, response, { protocol: 'ag-ui', threadId: body.threadId, runId: body.runId }),
    );
    const agent = new HttpAgent({ url, threadId: 'thread' });
    const events = [];
    await agent.runAgent(
      { runId: 'run' },
      { onEvent: ({ event }) => void events.push(EventSchemas.parse(event)) },
    );
    return {
      events,
      messages: agent.messages,
      results: agent.messages.filter(({ role }) => role === 'tool'),
    };
  }

  test.each(Object.entries(RUNS))('reads %s, with only the answer as text', async (_name, run) => {
    const { events, messages } = await read(run());
    expect(events.at(-1)).toMatchObject({ type: 'RUN_FINISHED', threadId: 'thread', runId: 'run' });
    expect(messages.filter(({ role, content }) => role === 'assistant' && content)).toMatchObject([
      { content: 'Otters swim' },
    ]);
  });

  test("sees each tool's arguments as JSON, and its result", async () => {
    const { messages, results } = await read(RUNS.react());
    const calls = messages.flatMap(({ toolCalls = [] }) => toolCalls);
    expect(calls.map((call) => JSON.parse(call.function.arguments))).toEqual([
      { input: 'GADGET "in"' },
      { n: 1 },
    ]);
    expect(results).toMatchObject([
      { toolCallId: calls[0].id, content: 'GADGET output' },
      { toolCallId: calls[1].id, content: 'Error: The tool failed' },
    ]);
  });

  test.each(['cancelled while running', 'cancelled while written'])('sees an action %s', async (name) => {
    expect((await read(RUNS[name]())).results).toMatchObject([
      { content: expect.stringContaining('Cancelled') },
    ]);
  });

  test('sees an error as the last event', async () => {
    expect((await read(failedRun())).events.at(-1)).toMatchObject({
      type: 'RUN_ERROR',
      code: 'timeout',
      message: 'Too slow',
    });
  });
});
