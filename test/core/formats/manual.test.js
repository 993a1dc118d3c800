import { createReader, read } from 'stepstream/formats';
import { scriptedModel } from 'stepstream/testing';
import { expect, test } from 'vitest';
import { runExample } from '../../support/examples.js';
import { chunksOf } from '../../support/formats.js';

const run = (...example) => runExample('formats', ...example);

/** Records each call of a method, with the text that had been written by then. */
function streamOf(text) {
  const log = [];
  let written = '';
  async function* chunks() {
    for (const chunk of chunksOf(text, [3])) {
      written += chunk;
      yield chunk;
    }
  }
  const recorder = new Proxy(
    {},
    {
      get:
        (_, name) =>
        async (...args) =>
          void log.push({ name, args, written }),
    },
  );
  const argsOf = (wanted) => log.filter(({ name }) => name === wanted).flatMap(({ args }) => args);
  return { textStream: chunks(), recorder, log, argsOf };
}

test('the first examples give what they say', async () => {
  expect((await run('Any source of text', {}, 'result')).value.products).toEqual([
    { name: 'Tea', price: 3 },
    { name: 'Mug', price: 12 },
  ]);
  expect(await run('Updating', {}, 'value')).toMatchObject([
    'Updating.\n',
    { body: [{ body: 'let a: Array<b>;' }] },
  ]);
  expect(await run('### rating', {}, 'value')).toEqual({
    plan: 'look it up',
    score: 4,
    sources: ['a.md', 'b.md'],
  });
});

test("an agent's answer is rendered as it grows", async () => {
  const values = [];
  const format = await run('Updating', {}, 'format');
  await run(
    'partialAnswer',
    { format, model: scriptedModel(['<shell>npm start</shell>']), render: (value) => values.push(value) },
    '0',
  );
  await expect.poll(() => values.at(-1)).toMatchObject([{ body: 'npm start', closed: true }]);
  expect(values[0]).toMatchObject([{ closed: false }]);
});

test('a look-up starts before the next item is written', async () => {
  const { textStream, recorder, log } = streamOf('{"cities":[{"name":"Oslo"},{"name":"Rome"}]}');
  const forecast = (city) => recorder.forecast(city).then(() => `Sun in ${city}`);
  expect(await run('forecasts', { textStream, forecast }, 'rows')).toEqual([
    ['Oslo', 'Sun in Oslo'],
    ['Rome', 'Sun in Rome'],
  ]);
  expect(log[0].written).toBe('{"cities":[{"name":"Oslo"},');
});

test('the editor ends with the file that is saved, also after a late repair', async () => {
  const { textStream, recorder, log, argsOf } = streamOf('{"path":"a.bat","content":"C:\\new\\dir"}');
  await run('editor', { textStream, editor: recorder, save: recorder.save }, '0');
  const shown = log.reduce(
    (text, { name, args }) => (name === 'clear' ? '' : name === 'append' ? text + args[0] : text),
    '',
  );
  expect([shown, argsOf('save')]).toEqual(['C:\\new\\dir', ['a.bat', 'C:\\new\\dir']]);
});

test('the artifact pane shows the files, and warns of one that is cut', async () => {
  const text = 'Here.\n<artifact>\n<file path="a">\n```ts\na<b\n```\n</file>\n<file path="b">\nc\n</fi';
  const { textStream, recorder, argsOf } = streamOf(text);
  await run('openPane', { textStream, page: recorder }, '0');
  expect([argsOf('appendToChat').join(''), argsOf('appendToPane').join('')]).toEqual(['Here.\n', 'a<bc']);
  expect([argsOf('openPane'), argsOf('markDone'), argsOf('warn')[0]]).toEqual([
    ['a', 'b'],
    ['a'],
    '<file> is never closed.',
  ]);
});

test("DSPy's markers are read, and the last ends the field before it", async () => {
  const format = await run('markers', {}, 'format');
  const text = '[[ ## reasoning ## ]]\nPrimes.\n\n[[ ## answer ## ]]\n[2, 3]\n\n[[ ## completed ## ]]';
  expect(read(text, format).value).toEqual({ reasoning: 'Primes.', answer: [2, 3] });
  const reader = createReader(format);
  reader.push(text);
  expect(reader.isReady('answer')).toBe(true);
});

test('each sentence is spoken once, while the next is written', async () => {
  const { textStream, recorder, log, argsOf } = streamOf(
    'Say: It costs 3.50 euros. Shall I?\n\nGood\nMood: calm',
  );
  await run('Segmenter', { textStream, speak: recorder.speak }, '0');
  expect(argsOf('speak')).toEqual(['It costs 3.50 euros.', 'Shall I?', 'Good']);
  expect(log[0].written).not.toContain('Shall');
});
