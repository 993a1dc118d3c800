import { expect, test } from 'vitest';
import { button, photograph, shows, usePages } from '../support/browser.js';

const open = usePages();

async function openPlayground() {
  const page = await open({ colorScheme: 'dark' });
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
  const dialects = (await format.locator('option').allTextContents()).slice(1);
  expect(dialects).toHaveLength(13);
  for (const dialect of dialects) {
    await box.fill('');
    await shows(status).toContain('Paste');
    await format.selectOption(dialect);
    await shows(status).toMatch(/^Parsed: \d actions?, and no problems/);
  }
  await page.getByLabel('maxActions').fill('1');
  await shows(page.locator('.problem code')).toBe('extra_action');
});

test('a problem gives its line, and a click selects the place', async () => {
  const { page, box } = await openPlayground();
  await box.fill(`Thought: ${'hm\n'.repeat(100)}Action: go\nObservation: made up\n${'more\n'.repeat(100)}`);
  await shows(page.locator('.problem')).toMatch(/invented_observation on line 102: .*Observation: made up$/);
  await box.evaluate((element) => element.scrollTo(0, 0));
  await button(page, 'invented_observation').click();
  const selection = await box.evaluate(({ value, selectionStart, selectionEnd, scrollTop }) => [
    value.slice(selectionStart, selectionEnd),
    scrollTop > 0,
  ]);
  expect(selection).toEqual(['Observation: made up', true]);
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
