import { from, of, throwError } from 'rxjs';
import { HttpError, readSSE, StepstreamError, toSSEResponse } from 'stepstream';
import { createAgent, createReflexionAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test, vi } from 'vitest';
import { calling, finish } from '../../support/calls.js';
import { collect } from '../../support/replies.js';

describe.each(['stepstream', 'ai-sdk', 'ag-ui'])('%s', (protocol) => {
  const bodyOf = (model, options, tools) =>
    toSSEResponse(createAgent({ model, tools }).run('Go'), { protocol, ...options }).text();
  const failing = (error) => () => throwError(() => error);

  test.each([
    ['an HTTP error', failing(new HttpError(new Response('', { status: 422 }), 'SECRET prompt'))],
    ['a refusal', () => [finish('filtered', { refusal: 'SECRET' })]],
    ...['provider_error', 'malformed_stream', 'not_a_stream', 'connection_failed'].map((code) => [
      code,
      failing(new StepstreamError(code, 'SECRET')),
    ]),
  ])("the provider's words in %s go only to onError", async (_name, model) => {
    const onError = vi.fn();
    expect(await bodyOf(model, { onError })).not.toContain('SECRET');
    expect(onError.mock.calls[0][0].message).toContain('SECRET');
  });

  test("the server can choose the words, for a tool's error too", async () => {
    const errorMessage = (_error, { action }) => (action ? `${action} is resting` : 'Try later');
    const tools = { db: () => Promise.reject(new Error('SECRET table')) };
    const body = await bodyOf(scriptedModel([calling('db'), 'ok']), { errorMessage }, tools);
    expect([body.includes('db is resting'), body.includes('SECRET')]).toEqual([true, false]);
    expect(await bodyOf(failing(new Error('SECRET')), { errorMessage })).toContain('Try later');
  });

  test('callbacks that throw give nothing away', async () => {
    const warned = vi.spyOn(console, 'warn').mockImplementation(() => {});
    const broken = (error) => {
      throw error;
    };
    const body = await bodyOf(failing(new StepstreamError('timeout', 'SECRET')), {
      errorMessage: broken,
      onError: broken,
    });
    expect([body.includes('went wrong'), body.includes('SECRET'), warned.mock.calls.length]).toEqual([
      true,
      false,
      1,
    ]);
    warned.mockRestore();
  });

  test('opaque data and the snapshot never leave, and a pending call obeys withhold', async () => {
    const opaque = { type: 'opaque', provider: 'p', data: 'SECRET' };
    const tools = { GADGET: Object.assign(() => {}, { sensitive: true }) };
    const pausing = () => [opaque, { type: 'toolCall', index: 0, name: 'GADGET', arguments: '{}' }];
    for (const model of [pausing, () => ['ok', opaque, finish('stop')]])
      expect(await bodyOf(model, {}, tools)).not.toContain('SECRET');
    expect(await bodyOf(pausing, { withhold: ['tools'] }, tools)).not.toContain('GADGET');
  });
});

test.each([
  'postgres://app:SECRET@db/main',
  'https://host/v1?a=1&api_key=SECRET&b=2',
  'https://host/?access_token=SECRET',
  'sk_live_SECRET0123',
  'ghp_SECRET0123',
  'Bearer abcd1234+SECRET/==',
])("%s is blotted out of a tool's error", async (secret) => {
  const body = await toSSEResponse(
    of({
      type: 'toolError',
      action: 'go',
      error: new StepstreamError('invalid_input', `Bad ${secret} here`),
    }),
  ).text();
  expect([body.includes('SECRET'), body.includes(' here')]).toEqual([false, true]);
});

describe('a client that is behind', () => {
  const received = async (events, options) => collect(readSSE(toSSEResponse(from(events), options)));
  const filler = Array.from({ length: 1024 }, () => ({ type: 'stepStart' }));

  test('gets deltas joined only within one type and one id', async () => {
    const input = (id, text) => ({ type: 'actionInputDelta', id, text });
    const [thought, answer] = ['thoughtDelta', 'answerDelta'].map((type) => ({ type, text: 'x' }));
    const { events } = await received([
      ...filler,
      thought,
      answer,
      thought,
      thought,
      input('a', '1'),
      input('b', '2'),
      input('a', '3'),
    ]);
    expect(events.slice(1024)).toEqual([
      thought,
      answer,
      { ...thought, text: 'xx' },
      input('a', '13'),
      input('b', '2'),
    ]);
  });

  test('is not one that is sent a single huge result', async () => {
    const { events, error } = await received(
      [{ type: 'toolResult', observation: 'x'.repeat(2000) }, { type: 'stepStart' }],
      { maxBuffered: 1000 },
    );
    expect([events.length, error]).toEqual([2, undefined]);
  });
});

test.each(['stepstream', 'ai-sdk', 'ag-ui'])("%s does not send a verifier's exception", async (protocol) => {
  const verify = () => Promise.reject(new Error('SECRET'));
  const agent = createReflexionAgent({ model: scriptedModel(['Final Answer: 4']), verify, maxTrials: 1 });
  const body = await toSSEResponse(agent.run('Count'), { protocol }).text();
  expect(body).toContain('did not pass its check');
  expect(body).not.toContain('SECRET');
});

test('a full context is named in words of ours', async () => {
  const error = Object.assign(new HttpError(new Response(null, { status: 400 }), 'SECRET'), {
    code: 'context_full',
  });
  expect(await toSSEResponse(throwError(() => error)).text()).toContain(
    '"The conversation is too long for the model (HTTP 400)"',
  );
});
