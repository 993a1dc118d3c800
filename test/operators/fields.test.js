import { from, lastValueFrom, of, toArray } from 'rxjs';
import {
  defineTool,
  parseReAct,
  partialAnswer,
  partialArguments,
  readArguments,
  readFields,
} from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { jsonFormat, tagFormat } from 'stepstream/formats';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { calling } from '../support/calls.js';
import { chunksOf } from '../support/formats.js';

const all = (source, ...operators) => lastValueFrom(source.pipe(...operators, toArray()));
const characters = (text) => from(text.split(''));
const place = z.object({ city: z.string() });
const format = jsonFormat(place);
const OSLO = { type: 'fieldsEnd', result: { ok: true, value: { city: 'Oslo' } } };

describe('readFields', () => {
  test("reads strings and a model's chunks alike, without its reasoning", async () => {
    const expected = [
      { type: 'fieldStart', path: [] },
      { type: 'fieldStart', path: ['city'] },
      { type: 'fieldDelta', path: ['city'], text: 'Oslo' },
      { type: 'fieldReady', path: ['city'], value: 'Oslo' },
      { type: 'fieldReady', path: [], value: { city: 'Oslo' } },
      OSLO,
    ];
    const text = '{"city":"Oslo"}';
    const chunks = of(
      { type: 'reasoning', text: '{"city":"Rome"}' },
      { type: 'text', text },
      { type: 'finish', reason: 'stop' },
    );
    expect([await all(of(text), readFields(format)), await all(chunks, readFields(format))]).toEqual([
      expected,
      expected,
    ]);
  });

  test('does not take a reply that the token limit cut between two tags for whole', async () => {
    const chunks = of({ type: 'text', text: '<a>1</a>' }, { type: 'finish', reason: 'length' });
    const { result } = await lastValueFrom(chunks.pipe(readFields(tagFormat({ a: {} }))));
    expect(result).toMatchObject({
      ok: false,
      partial: [{ body: '1' }],
      problems: [{ code: 'unclosed_value' }],
    });
  });

  test.each([
    ['an answer that does not fit', '{"town":"Rome"}'],
    ['prose before a call', { text: '{"city":"Rome"}', toolCalls: [{ name: 'look', arguments: '{}' }] }],
  ])('takes back %s in a run', async (_name, first) => {
    const agent = createAgent({
      model: scriptedModel([first, '{"city":"Oslo"}']),
      tools: { look: () => 'Seen' },
      output: format,
    });
    const events = await all(agent.run('Go'), readFields(format));
    const outline = events.filter(({ type, path }) => !path || (type === 'fieldReady' && path.length === 1));
    expect(outline).toMatchObject([{ value: 'Rome' }, { type: 'fieldsCancelled' }, { value: 'Oslo' }, OSLO]);
  });
});

describe('an asynchronous schema', () => {
  const checked = (check) => place.refine(async (value) => check(value), 'Too far');
  const broken = checked(() => Promise.reject(new Error('No database')));

  test('works in an operator and in an agent', async () => {
    const output = checked(({ city }) => city === 'Oslo');
    expect(await lastValueFrom(of('{"city":"Oslo"}').pipe(readFields(jsonFormat(output))))).toEqual(OSLO);
    const model = scriptedModel(['{"city":"Rome"}', '{"city":"Oslo"}']);
    expect(await createAgent({ model, output }).ask('Go')).toEqual({ city: 'Oslo' });
    expect(model.requests[1].messages.at(-1).content).toContain('Too far');
  });

  // An unhandled rejection would fail the whole run of tests.
  test('that rejects fails only its own stream, run or call', async () => {
    await expect(all(of('{"city":"Oslo"}'), readFields(jsonFormat(broken)))).rejects.toThrow('No database');
    await expect(
      createAgent({ model: scriptedModel(['{"city":"Oslo"}']), output: broken }).ask('Go'),
    ).rejects.toThrow('No database');
    const tool = defineTool({ name: 'go', description: '', schema: broken, execute: () => 'Gone' });
    const model = scriptedModel([calling(['go', '{"city":"Oslo"}']), 'Sorry']);
    expect(await createAgent({ model, tools: [tool] }).ask('Go')).toBe('Sorry');
    expect(model.requests[1].messages.at(-1).content).toContain('No database');
  });
});

describe('a typed answer', () => {
  const output = z.object({ city: z.string(), id: z.number() }).partial();

  test.each([
    'Sure [1]: {"city":"Oslo","id":"7"} Use {city}.',
    '{"Place":{"city":"Oslo","id":7}}',
    "{city:'Oslo',id:7,}\n{city:'Oslo',id:7}",
  ])('is taken at the first request from %j', async (reply) =>
    expect(await createAgent({ model: scriptedModel([reply]), output }).ask('Go')).toEqual({
      city: 'Oslo',
      id: 7,
    }),
  );

  test.each([
    '{"City":"Oslo"}',
    '{"id":1,"id":2}',
    '{"id":9007199254740993}',
    '{"city":"Os',
    '{"id":1} or {"id":2}',
  ])('is asked for again after %j', async (reply) =>
    expect(await createAgent({ model: scriptedModel([reply, '{"id":3}']), output }).ask('Go')).toEqual({
      id: 3,
    }),
  );
});

describe('partialAnswer', () => {
  test('gives a new object at each change, also past a slip', async () => {
    expect(await all(characters('{city:"a\nb"}'), partialAnswer(place))).toEqual([
      {},
      { city: '' },
      { city: 'a' },
      { city: 'a\n' },
      { city: 'a\nb' },
    ]);
  });

  test('misses no change of a small value, however small the chunks', async () => {
    const values = await all(characters('{"a":1,"b":2,"c":3,"d":[4,5],"e":"xyz"}'), partialAnswer());
    expect(values.flatMap(({ e }) => e ?? [])).toEqual(['', 'x', 'xy', 'xyz']);
  });

  test('copies items in proportion to the text, and gives the last value', async () => {
    const copied = async (length) => {
      const list = Array.from({ length }, (_, index) => index % 10);
      const values = await all(from(chunksOf(JSON.stringify(list), [4])), partialAnswer());
      expect(values.at(-1)).toEqual(list);
      return values.reduce((sum, value) => sum + value.length, 0);
    };
    expect((await copied(20_000)) / (await copied(2000))).toBeLessThan(12);
  });
});

describe('the arguments of calls', () => {
  const eventsOf = (text) => characters(text).pipe(parseReAct({ maxActions: 2 }));

  test('each have their own field events', async () => {
    const text = 'Action: a\nAction Input: {"x":[1]}\nAction: b\nAction Input: {y: "z",}';
    const events = await all(eventsOf(text), readArguments());
    const ready = events.filter(({ type, path }) => type === 'fieldReady' && path.length === 1);
    expect(ready).toMatchObject([
      { action: 'a', path: ['x'], value: [1] },
      { action: 'b', path: ['y'], value: 'z' },
    ]);
    expect(ready[0].id).not.toBe(ready[1].id);
  });

  test('are taken back with their call', async () => {
    const events = await all(
      eventsOf('Action: rm\nAction Input: {"path":"a"}, "dry_run":true}'),
      readArguments(),
    );
    expect(events.at(-1)).toMatchObject({ type: 'fieldsCancelled', action: 'rm' });
  });

  test('are previewed as the tool gets them', async () => {
    const given = [];
    const schema = z.object({ path: z.string(), text: z.string() });
    const write = defineTool({
      name: 'write',
      description: '',
      schema,
      execute: (args) => void given.push(args),
    });
    const model = scriptedModel([calling(['write', '{path: "C:\\new\\dir", "text": "a\nb"}']), 'Done']);
    const previews = await all(createAgent({ model, tools: [write] }).run('Go'), partialArguments());
    expect(given).toEqual([{ path: 'C:\\new\\dir', text: 'a\nb' }]);
    expect(previews.at(-1).args).toEqual(given[0]);
    expect(new Set(previews.map(({ args }) => args)).size).toBe(previews.length);
  });
});
