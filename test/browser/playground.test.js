import * as exported from 'stepstream/dialects';
import { expect, test } from 'vitest';
import { button, overflows, PHONE, photograph, shows, usePages } from '../support/browser.js';

const open = usePages();
const HERMES = '<tool_call>{"name": "go", "arguments": {"to": "Oslo"}}</tool_call>';
const HARMONY_ANSWER =
  '<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Hello<|return|>';

/** Whether the mark can be seen: within the box, and with the box on the screen. */
const isMarkInView = (page) =>
  page.locator('mark').evaluate((mark) => {
    const box = document.getElementById('output');
    const [inner, outer] = [mark, box].map((each) => each.getBoundingClientRect());
    const isAligned = ['scrollTop', 'scrollHeight'].every((key) => box[key] === mark.parentElement[key]);
    return isAligned && inner.top >= Math.max(0, outer.top) && inner.bottom <= outer.bottom;
  });

function luminance(color) {
  const [red, green, blue] = color.match(/\d+/g).map((value) => (value / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

async function openPlayground(options) {
  const page = await open({ colorScheme: 'dark', ...options });
  await page.getByRole('tab', { name: 'Chat' }).press('ArrowRight');
  return { page, box: page.getByLabel('Model output'), status: page.getByRole('status') };
}

test('it is reached by keyboard, parses with no server, and announces the result', async () => {
  const { page, box, status } = await openPlayground();
  await page.context().setOffline(true);
  await shows(status).toBe('Parsed: 1 action, and 1 problem.');
  expect(await page.getByLabel('until').inputValue()).toBe('end');
  await photograph(page, 'playground');

  await box.fill('答案：水獭');
  await page.getByLabel('labels', { exact: true }).fill('{"answer": ["答案"]}');
  await page.getByLabel('Chunk size').fill('1');
  await shows(page.locator('td:nth-child(2)')).toBe('answerDelta|answerDelta|finalAnswer|settled');

  await box.fill('');
  await shows(status).toContain('Paste');
  expect(await page.locator('.problem, .step, .playground .error').count()).toBe(0);
  await page.getByLabel('Chunk size').fill('0');
  await shows(page.getByRole('alert')).toContain('chunk size');
});

test('each dialect has a sample that it reads', async () => {
  const { page, box, status } = await openPlayground();
  const format = page.getByLabel('Format');
  const options = format.locator('optgroup:last-child option');
  const dialects = await options.evaluateAll((all) => all.slice(1).map(({ value }) => value));
  expect(dialects.toSorted()).toEqual(Object.keys(exported).toSorted());
  for (const dialect of dialects) {
    await box.fill('');
    await shows(status).toContain('Paste');
    await format.selectOption(dialect);
    await shows(status).toMatch(/^Parsed: \d actions?, and no problems/);
  }
  await page.getByLabel('maxActions').fill('1');
  await shows(page.locator('.problem code')).toBe('extra_action');
});

test('the menu tells formats with like names apart', async () => {
  const { page } = await openPlayground();
  await shows(page.locator('option[value^=json], option[value^=label]')).toBe(
    'a JSON value|labelled fields|a ReAct step|calls in bare JSON',
  );
});

test('a problem gives its line and marks its place, and no key then changes the text', async () => {
  const { page, box } = await openPlayground();
  const text = `Thought: ${`${'hm '.repeat(40)}\n`.repeat(100)}Action: go\nObservation: made up\n${'more\n'.repeat(100)}`;
  await box.fill(text);
  await shows(page.locator('.problem')).toMatch(/invented_observation on line 102: .*Observation: made up$/);
  await box.evaluate((element) => element.scrollTo(0, 0));
  await button(page, 'invented_observation').focus();
  for (const key of ['Enter', 'Enter', 'Space']) await page.keyboard.press(key);
  await shows(page.locator('mark')).toBe('Observation: made up');
  expect([await isMarkInView(page), await box.inputValue()]).toEqual([true, text]);
  await photograph(page, 'playground-mark');
});

test.each(['light', 'dark'])('marked and selected text can be read in %s mode', async (colorScheme) => {
  const { page, box } = await openPlayground({ colorScheme });
  await button(page, 'invented_observation').click();
  const pairs = await box.evaluate((element) => {
    const selection = getComputedStyle(element, '::selection');
    return [
      [selection.color, selection.backgroundColor],
      [getComputedStyle(element).color, getComputedStyle(document.querySelector('mark')).backgroundColor],
    ];
  });
  for (const pair of pairs) {
    const [darker, lighter] = pair.map(luminance).toSorted((one, other) => one - other);
    expect((lighter + 0.05) / (darker + 0.05)).toBeGreaterThan(4.5);
  }
});

test("a sample sets the user's texts aside, also across a reload", async () => {
  const { page, box } = await openPlayground();
  for (const text of ['First of mine', 'Second of mine']) {
    await box.fill(text);
    await button(page, 'Load a sample').dblclick();
    expect(await box.inputValue()).toContain('get_weather');
  }
  await page.reload();
  for (const text of ['Second of mine', 'First of mine']) {
    await box.fill('');
    await button(page, 'Bring back my text').click();
    expect(await box.inputValue()).toBe(text);
  }
  expect(await button(page, 'Bring back my text').count()).toBe(0);
});

test('each of three texts can be brought back by keyboard, with its own format and tools', async () => {
  const { page, box } = await openPlayground();
  const [format, tools] = [page.getByLabel('Format'), page.getByLabel('tools')];
  const mine = [
    ['hermes', 'Just words.', 'one'],
    ['mistral', '[TOOL_CALLS]go[ARGS]{}', 'go'],
    ['labels', 'Final Answer: Yes', ''],
  ];
  for (const [name, text, names] of mine) {
    await format.selectOption(name);
    await box.fill(text);
    await tools.fill(names);
    await format.selectOption('kimi');
    await button(page, 'Load a sample').click();
  }
  await button(page, 'Bring back my text').focus();
  for (const expected of [...mine.toReversed(), mine[2]]) {
    await page.keyboard.press('Enter');
    expect(await Promise.all([format, box, tools].map((field) => field.inputValue()))).toEqual(expected);
  }
});

test('a call whose input never closed is not shown as ready', async () => {
  const { page, box, status } = await openPlayground();
  await box.fill('Action: go\nAction Input: {"to": "Os');
  await shows(page.locator('.ready, .unclosed span')).toBe(
    'go has an input that never closed, so no tool would run.',
  );
  await shows(status).toBe('Parsed: no actions, and 1 problem.');
});

test.each(['labels', 'hermes'])('under %s, a harmony answer with no call gets a hint', async (format) => {
  const { page, box } = await openPlayground();
  await page.getByLabel('Format').selectOption(format);
  await box.fill(HARMONY_ANSWER);
  await button(page, 'Read it as harmony').click();
  await shows(page.locator('.step')).toContain('"final_answer": "Hello"');
});

test('the hint goes by the tools', async () => {
  const { page, box } = await openPlayground();
  const hint = page.locator('.hint button');
  await page.getByLabel('Format').selectOption('hermes');
  await box.fill('[go(to="Oslo")]');
  await shows(hint).toBe('Read it as pythonic');
  await page.getByLabel('tools').fill('stay');
  await shows(hint).toBe('');
  await box.fill('<stay>\n<at>Oslo</at>\n</stay>');
  await shows(hint).toBe('Read it as toolTags');
});

test.each([
  ['labels', HERMES, 'hermes'],
  ['labels', `Thought: I will go.\n${HERMES}`, 'hermes'],
  ['hermes', '[TOOL_CALLS]go[ARGS]{"to": "Oslo"}', 'mistral'],
  ['kimi', 'Action: go\nAction Input: Oslo', 'a ReAct step'],
])('under %s, %j gets a hint that leads to its call', async (format, text, likely) => {
  const { page, box, status } = await openPlayground();
  await page.getByLabel('Format').selectOption(format);
  await box.fill(text);
  await button(page, `Read it as ${likely}`).click();
  await shows(status).toBe('Parsed: 1 action, and no problems.');
  expect([await box.inputValue(), await page.locator('.hint').count()]).toEqual([text, 0]);
});

test.each([
  ['labels', 'Just words.', 'no actions, and 1 problem'],
  ['hermes', 'Just words.', 'an answer, and no problems'],
  ['anyDialect', HARMONY_ANSWER, 'an answer, and no problems'],
  ['anyDialect', '<tool_call>{"name": "go", "argu', 'no actions, and 1 problem'],
])('under %s, %j gets no hint', async (format, text, summary) => {
  const { page, box, status } = await openPlayground();
  await page.getByLabel('Format').selectOption(format);
  await box.fill(text);
  await shows(status).toBe(`Parsed: ${summary}.`);
  expect(await page.locator('.hint').count()).toBe(0);
});

test('tools let anyDialect read an unmarked call, and give values their types', async () => {
  const { page, box, status } = await openPlayground();
  const tools = page.getByLabel('tools');
  await page.getByLabel('Format').selectOption('anyDialect');
  await box.fill('[go(to="Oslo")]');
  await shows(status).toContain('an answer');
  for (const names of ['stay, go', '["stay", "go"]', '[stay, go]']) {
    await tools.fill(names);
    await shows(page.locator('.ready code')).toBe('go');
    await tools.fill('[{"name": "go"}]');
    await shows(page.getByRole('alert')).toMatch(/^Each tool must be a name/);
  }

  await box.fill('<function=go><parameter=to>12</parameter></function>');
  const parameters = { type: 'object', properties: { to: { type: 'string' } } };
  await tools.fill(JSON.stringify([{ type: 'function', function: { name: 'go', parameters } }]));
  await shows(page.locator('.ready samp')).toMatch(/"to": ?"12"/);
  await tools.fill('[{');
  await shows(page.getByRole('alert')).toContain('The tools are not JSON');
});

test('an option that does nothing says so', async () => {
  const { page } = await openPlayground();
  const idle = page.locator('.options > div', { hasText: 'does nothing here' }).locator('label');
  await page.getByLabel('until').selectOption('observation');
  await page.getByLabel('start').selectOption('thought');
  await shows(idle).toBe('tools');
  await page.getByLabel('Format').selectOption('hermes');
  await shows(idle).toBe('until|start|labels');
  await page.getByLabel('until').selectOption('action');
  await page.getByLabel('start').selectOption('reasoning');
  await shows(idle).toBe('labels');
});

test.each(['1', '8', '500'])(
  'in chunks of %s, each call shows, and a click marks the character that made it ready',
  async (size) => {
    const { page, box } = await openPlayground();
    await page.getByLabel('Chunk size').fill(size);
    await page.getByLabel('maxActions').fill('2');
    await box.fill('Action: first\nAction Input: {"a": 1}\nAction: second\nAction Input: plain');
    await shows(page.locator('.ready span')).toBe(
      'first was ready by line 2, with 35 characters still to come.|second was ready only when the text ended.',
    );
    await button(page, 'first was ready').click();
    await shows(page.locator('mark')).toBe('}');
    await button(page, 'second was ready').click();
    await shows(page.locator('mark')).toBe('Action Input: plain');
  },
);

test('a long field shows both its ends, with no emoji cut, and can be shown whole', async () => {
  const { page, box } = await openPlayground();
  const answer = `Start ${'👩‍👩‍👧'.repeat(200)} the end`;
  await box.fill(`Final Answer: ${answer}`);
  await shows(page.locator('.step')).toMatch(/"Start (👩‍👩‍👧)+ … \(\d+ characters left out\) … (👩‍👩‍👧)+ the end"/u);
  await button(page, 'Show long fields whole').click();
  await shows(page.locator('.step')).toContain(answer);
});

test('on a phone, the result of a paste is in view, and so is a place that is marked', async () => {
  const { page, box, status } = await openPlayground({ ...PHONE, colorScheme: 'light' });
  await box.fill(`Action: go\nAction Input: {}\nObservation: ${'made up '.repeat(99)}`);
  await shows(page.locator('.ready code')).toBe('go');
  // A keyboard covers the lower half.
  expect((await status.boundingBox()).y).toBeLessThan(PHONE.viewport.height / 2);
  expect((await page.locator('.ready').boundingBox()).y).toBeLessThan(PHONE.viewport.height - 100);
  await photograph(page, 'phone-playground');
  await page.locator('.playground').evaluate((all) => all.scrollTo(0, 400));
  await button(page, 'go was ready').click();
  expect([await isMarkInView(page), await overflows(page)]).toEqual([true, false]);
});

test('a long reply hides no action, and a reload keeps the text, the options and the tab', async () => {
  const { page, box } = await openPlayground();
  const text = `Thought: ${'long words '.repeat(20_000)}\nAction: go(x)`;
  await box.fill(text);
  await page.getByLabel('until').selectOption('action');
  await page.reload();
  await shows(page.locator('tr:not(.muted) td:nth-child(2)')).toBe('actionStart|actionReady|settled');
  expect([await box.inputValue(), await page.getByLabel('until').inputValue()]).toEqual([text, 'action']);
  expect((await page.locator('.step').textContent()).length).toBeLessThan(1000);
  expect(await box.isVisible()).toBe(true);
});
