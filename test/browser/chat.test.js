import { once } from 'node:events';
import { get } from 'node:http';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchChromium, startChat } from '../support/browser.js';
import { serve } from '../support/server.js';
import { chatEnd, chatText } from '../support/wire.js';

const KEY = 'hunter2hunter2';
let browser;
let scripted;
beforeAll(async () => void ([browser, scripted] = await Promise.all([launchChromium(), startChat()])));
afterAll(async () => {
  scripted?.stop();
  await browser?.close();
});

async function open(url = scripted.url, options) {
  const page = await browser.newPage({ viewport: { width: 1000, height: 640 }, ...options });
  const errors = [];
  page.on('pageerror', (error) => errors.push(error));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  return page;
}

async function openWithProvider(handle) {
  const provider = await serve(handle);
  const chat = await startChat({
    STEPSTREAM_MODEL: 'real-model',
    STEPSTREAM_BASE_URL: provider.url,
    STEPSTREAM_API_KEY: KEY,
  });
  onTestFinished(chat.stop);
  return { provider, page: await open(chat.url) };
}

async function ask(page, message) {
  await page.getByLabel('Message').fill(message);
  await page.keyboard.press('Enter');
}

const finished = (page, turn = 0) => page.locator('article[aria-busy=false]').nth(turn).waitFor();
const shows = (locator) => expect.poll(() => locator.allTextContents().then((texts) => texts.join('|')));
const photograph = (page, name) => page.screenshot({ path: `test-results/${name}.png` });
const overflows = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll('html, .log, .playground')].some(
      (box) => box.scrollWidth > box.clientWidth,
    ),
  );

describe('with the scripted model', () => {
  test('a run shows its thoughts, tool, answer and timeline', async () => {
    const page = await open();
    await shows(page.locator('.badge')).toBe('Scripted model');
    await photograph(page, 'welcome');
    await page.getByRole('button', { name: 'How do sea otters sleep?' }).click();
    await finished(page);
    await shows(page.getByRole('group', { name: 'Tool web_search' })).toMatch(/done.*"query".*kelp/s);
    await shows(page.locator('.answer')).toContain('kelp');
    await shows(page.locator('.lead')).toMatch(/^\d+ ms head start\|no tool$/);
    expect(await page.locator('.timeline li').first().locator('.ready, .run, .end').count()).toBe(3);
    await photograph(page, 'chat');

    await page.locator('summary').first().press('Enter');
    expect(await page.getByText('I should look this up').isVisible()).toBe(false);
  });

  test.each([
    ['Plan-and-Execute', '.plan .status', /^done\|done\|done$/, 'dark'],
    ['Reflexion', '.notice', /Trial 1 was rejected.*guess/, 'light'],
  ])('%s on a phone', async (label, selector, shown, colorScheme) => {
    const page = await open(scripted.url, { viewport: { width: 360, height: 740 }, colorScheme });
    await page.getByLabel('Agent').selectOption({ label });
    await ask(page, 'What is 6 * 7?');
    await finished(page);
    await shows(page.locator(selector)).toMatch(shown);
    await shows(page.locator('.answer')).toBe('42');
    expect(await overflows(page)).toBe(false);
    await photograph(page, `phone-${colorScheme}`);
  });

  test('a message that is too large gets a visible error', async () => {
    const page = await open();
    await ask(page, 'x '.repeat(150_000));
    await shows(page.getByRole('alert')).toContain('413');
  });

  test('requests from other sites are refused', async () => {
    const form = await fetch(`${scripted.url}/api/chat`, { method: 'POST', body: '{"message": "Hi"}' });
    const [renamed] = await once(get(scripted.url, { headers: { host: 'other.example' } }), 'response');
    expect([form.status, renamed.resume().statusCode]).toEqual([415, 403]);
  });
});

describe('with a provider', () => {
  test('the tool card fills as the model writes, and Escape stops the model', async () => {
    let reply;
    const { page, provider } = await openWithProvider((response) =>
      (reply = response).write(chatText('Action: calculator\n')),
    );
    await ask(page, 'Hi');
    await shows(page.locator('.tool')).toBe('calculatorwriting');
    reply.write(chatText('Action Input: {"input": "6 *'));
    await shows(page.locator('.tool pre')).toBe('{"input": "6 *');
    reply.write(chatText(' 7"}'));
    await shows(page.locator('.output')).toBe('42');
    await page.keyboard.press('Escape');
    await shows(page.locator('article .notice')).toBe('Stopped.');
    await expect.poll(() => provider.requests[0].isClosed).toBe(true);
  });

  test('the Stop button stops the model', async () => {
    const { page, provider } = await openWithProvider((response) =>
      response.write(chatText('Final Answer: Well')),
    );
    await ask(page, 'Hi');
    await shows(page.locator('.answer')).toBe('Well');
    await page.getByRole('button', { name: 'Stop' }).click();
    await expect.poll(() => provider.requests[0].isClosed).toBe(true);
  });

  test('markup stays text, and earlier turns are sent along', async () => {
    const markup = '<img src=x><b>bold</b>';
    const replies = [
      `Thought: ${markup}\nAction: ${markup}\nAction Input: ${markup}`,
      `Final Answer: ${markup}`,
      'Final Answer: Again',
    ];
    const { page, provider } = await openWithProvider((response, index) =>
      response.end(chatText(replies[index]) + chatEnd()),
    );
    await ask(page, markup);
    await finished(page);
    await ask(page, 'More');
    await shows(page.locator('.answer')).toBe(`${markup}|Again`);
    expect(await page.locator('img, b').count()).toBe(0);
    expect(provider.requests[2].body.messages.slice(1).map(({ content }) => content)).toEqual([
      markup,
      markup,
      'More',
    ]);
  });

  test("the provider's error shows, without the key", async () => {
    const { page } = await openWithProvider((response) =>
      response.writeHead(401).end(`{"error":{"message":"Bad key ${KEY}"}}`),
    );
    await ask(page, 'Hi');
    await shows(page.getByRole('alert')).toBe('HTTP 401: Bad key [redacted]');
    await shows(page.locator('.badge')).toBe('real-model');
  });
});

test('the playground is reached by keyboard, and parses with no server', async () => {
  const page = await open(scripted.url, { colorScheme: 'dark' });
  await page.getByRole('tab', { name: 'Chat' }).press('ArrowRight');
  await page.context().setOffline(true);
  await shows(page.locator('.step')).toContain('"action": "get_weather"');
  await photograph(page, 'playground');

  await page.getByLabel('until').selectOption('end');
  await shows(page.locator('.step')).toContain('"is_final": true');
  await shows(page.locator('.playground .notice code')).toBe('invented_observation|action_overruled');

  await page.getByLabel('Model output').fill('答案：水獭');
  await page.getByLabel('labels').fill('{"answer": ["答案"]}');
  await page.getByLabel('Chunk size').fill('1');
  await shows(page.locator('td:nth-child(2)')).toBe('answerDelta|answerDelta|finalAnswer|settled');

  await page.getByLabel('Chunk size').fill('0');
  await shows(page.getByRole('alert')).toContain('chunk size');
  await page.setViewportSize({ width: 360, height: 740 });
  expect(await overflows(page)).toBe(false);
});
