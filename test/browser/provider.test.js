import { expect, test } from 'vitest';
import { ask, button, finished, KEY, openWithProvider, shows, usePages } from '../support/browser.js';
import { chatEnd, chatText } from '../support/wire.js';

const open = usePages();

test('the tool card fills as the model writes, its lane grows, and Escape in the header stops it', async () => {
  let reply;
  const { page, provider } = await openWithProvider(open, (response) =>
    (reply = response).write(chatText('Action: calculator\n')),
  );
  await ask(page, 'Hi', 'ReAct');
  await shows(page.locator('.tool')).toBe('calculator writing');
  reply.write(chatText('Action Input: {"input": "6 *'));
  await shows(page.locator('.tool pre')).toBe('{"input": "6 *');
  reply.write(chatText(' 7"}'));
  await shows(page.locator('.output')).toBe('42');
  const length = page.locator('.reply .note');
  await shows(length).not.toBe(await length.textContent());

  await page.getByRole('tab', { name: 'Chat' }).press('Escape');
  await shows(page.locator('article .notice, .reply .note')).toBe('stopped|Stopped.');
  await expect.poll(() => provider.requests[0].isClosed).toBe(true);
});

test("a hang shows, and Stop closes the provider's request; a double click does neither twice", async () => {
  const { page, provider } = await openWithProvider(open, () => {});
  await page.getByLabel('Message').fill('Hi');
  await button(page, 'Send').dblclick();
  await shows(page.locator('.waiting')).toMatch(/^Waiting for the model/);
  await page.getByLabel('Message').fill('Half-typed');
  await button(page, 'Stop').dblclick();
  await expect.poll(() => provider.requests.map(({ isClosed }) => isClosed)).toEqual([true]);
  await shows(page.locator('.question')).toBe('Hi');
  expect(await page.getByLabel('Message').inputValue()).toBe('Half-typed');
});

test("a stopped trial's draft is not shown as an answer", async () => {
  const { page } = await openWithProvider(open, (response) => response.write(chatText('Final Answer: Well')));
  await ask(page, 'Hi', 'Reflexion');
  await shows(page.locator('.draft')).toBe('Unchecked draft: Well');
  await button(page, 'Stop').click();
  await finished(page);
  await shows(page.locator('.draft, .answer')).toBe('Unchecked draft: Well');
});

test('markup stays text, no image loads, and a follow-up carries the history', async () => {
  const markup = 'A <img src=x><b>bold</b>';
  const replies = [`${markup} ![secret](/leak) [go](javascript:alert(1))`, '**Again**'];
  const { page, provider } = await openWithProvider(open, (response, index) =>
    response.end(chatText(replies[index]) + chatEnd()),
  );
  await ask(page, markup);
  await finished(page);
  await ask(page, 'More');
  await shows(page.locator('.answer')).toBe(`${markup} [image: secret] go|Again`);
  expect(await page.locator('img, b, a[href]').count()).toBe(0);
  expect(provider.requests[1].body.messages.slice(1).map(({ content }) => content)).toEqual([
    markup,
    replies[0],
    'More',
  ]);
});

test("the provider's refusal shows in our words, with a retry", async () => {
  const { page } = await openWithProvider(open, (response, index) =>
    index
      ? response.end(chatText('Hello') + chatEnd())
      : response.writeHead(401).end(`{"error":{"message":"Bad key ${KEY}"}}`),
  );
  await ask(page, 'Hi');
  await shows(page.getByRole('alert')).toBe('The provider refused the request (HTTP 401).');
  await shows(page.locator('.badge')).toBe('real-model');
  await button(page, 'Retry').click();
  await shows(page.locator('.answer')).toBe('Hello');
});
