import { from, lastValueFrom, toArray } from 'rxjs';
import { createReplacer } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test } from 'vitest';
import { calling } from './support/calls.js';
import { runExample } from './support/examples.js';
import { called } from './support/tools.js';

describe('the example of', () => {
  test('events', async () => {
    const types = await runExample('events', 'createStepParser', {}, '[...new Set(types)]');
    expect(types).toEqual(['thoughtDelta', 'actionStart', 'actionInputDelta', 'actionReady', 'settled']);
  });

  test('a tool', async () => {
    const weather = await runExample(
      'tools',
      'weather',
      { forecast: (city, days) => `${city} ${days}` },
      'weather',
    );
    expect((await called(weather, '{"city": "Oslo"}')).result).toBe('Oslo 1');
  });

  test('a long call', async () => {
    const bootSandbox = () => ({ run: (command) => [command, '!'] });
    const shell = await runExample('tools', 'shell', { bootSandbox }, 'shell');
    expect((await called(shell, '{"command": "ls"}')).result).toBe('ls!');
  });

  test('prepare', async () => {
    const loaded = [];
    const loadFile = (path) => (loaded.push(path), { save: (text) => `${path}: ${text}` });
    const edit = await runExample('tools', 'loadFile', { loadFile }, 'edit');
    expect([(await called(edit, '{"path": "a", "text": "b"}')).result, loaded]).toEqual(['a: b', ['a']]);
  });

  test('a format as output', async () => {
    const model = scriptedModel(['Verdict: no\nReason: 7 times 13']);
    expect(await runExample('agents', 'labelFormat', { model }, 'verdict')).toBe('no');
    expect(model.requests[0].messages[0].content).toContain('Verdict:');
  });

  test('an approval', async () => {
    const refund = Object.assign(() => 'Refunded', { sensitive: true });
    const agent = createAgent({ model: scriptedModel([calling('refund'), 'Done']), tools: { refund } });
    const end = await runExample('agents', 'askUser', { agent, askUser: () => true }, 'end');
    expect(end.messages.map(({ content }) => content)).toEqual(['', 'Refunded', 'Done']);
  });

  test('an agent', async () => {
    const given = { model: scriptedModel(() => '414'), history: [] };
    expect(await runExample('agents', 'Be brief', given, 'answer')).toBe('414');
  });

  test('a typed answer', async () => {
    expect(
      await runExample('agents', 'output', { model: scriptedModel(['{"city": "London"}']) }, 'city'),
    ).toBe('London');
  });

  test('a sub-agent', async () => {
    const model = scriptedModel([calling(['researcher', '{"input": "Why?"}']), 'Because', 'Done']);
    expect(await runExample('long-runs', 'agentTool', { model }, "lead.ask('Go')")).toBe('Done');
    expect(model.requests[2].messages.at(-1).content).toBe('Because');
  });

  test('a replacer', async () => {
    const sent = await runExample('redaction', 'Plain words', {}, 'sent');
    expect(sent).toEqual(['Plain words, a', 'sk for ', '[key].', '']);
  });

  test('keys and addresses', async () => {
    const replacer = createReplacer(await runExample('redaction', 'AKIA', {}, 'rules'));
    const text = `Ask ann.lee@example.com for sk-${'x'.repeat(24)} in "a\\nAKIA${'X'.repeat(16)}", or use -----BEGIN RSA PRIVATE KEY-----\nMIIE`;
    expect(text.replace(/[^]/g, (character) => replacer.push(character)) + replacer.end()).toBe(
      'Ask …@example.com for [key] in "a\\n[key]", or use [private key]',
    );
  });

  test('citation markers', async () => {
    const texts = ['A[doc:fa', 'res] B[', 'doc:none][doc:map][doc:fares', ']'];
    const events = from(texts.map((text) => ({ type: 'answerDelta', text })));
    const sources = new Map(Object.entries({ map: 'Map', fares: 'Fares' }));
    const { answer, cited } = await runExample(
      'redaction',
      'cited',
      { events, sources },
      '{ answer, cited }',
    );
    expect((await lastValueFrom(answer.pipe(toArray()))).join('')).toBe('A[1] B[2][1]');
    expect(cited).toEqual(['Fares', 'Map']);
  });

  test('a hook', async () => {
    const model = scriptedModel(['On its way']);
    await runExample('long-runs', 'isAdmin', { model, tools: { refund() {}, track() {} } }, 'agent');
    expect(model.requests[0].messages[0].content).toBe('You are helping the customer.');
    expect(model.requests[0].tools).toMatchObject([{ function: { name: 'track' } }]);
  });

  test('compact', async () => {
    const model = scriptedModel(['Summary', 'Done']);
    const history = [
      { role: 'user', content: 'word '.repeat(100_000) },
      { role: 'assistant', content: 'Yes' },
    ];
    expect(
      await runExample('long-runs', 'compact', { model, tools: [], history }, "agent.ask('Go', { history })"),
    ).toBe('Done');
  });
});
