import { expect, onTestFinished, test } from 'vitest';
import {
  ask,
  button,
  finished,
  hasFocus,
  openWithProvider,
  photograph,
  shows,
  startChat,
  startWithProvider,
  usePages,
} from '../support/browser.js';
import { chatEnd, chatText } from '../support/wire.js';

const open = usePages();
const UNANSWERED = /^The server is not answering/;

test('a refused message goes back into the box, with plain words', async () => {
  const page = await open();
  await ask(page, 'x '.repeat(150_000));
  await shows(page.getByRole('alert')).toBe('That message is too long. Shorten it, and send it again.');
  expect(await page.getByLabel('Message').inputValue()).toHaveLength(299_999);
});

test('a message that failed can be retried', async () => {
  const page = await open();
  await page.route('**/api/chat/agent', (route) => route.fulfill({ status: 400, body: 'raw text' }), {
    times: 1,
  });
  await ask(page, '6 * 7');
  await shows(page.getByRole('alert')).toBe('The server could not take the request.');
  await button(page, 'Retry').click();
  await shows(page.locator('.question, .answer, .error')).toBe('6 * 7|42');
  expect(await page.getByLabel('Message').inputValue()).toBe('');
  await hasFocus(page.getByLabel('Message'));
});

test('a message that hangs shows as a wait, which can be stopped', async () => {
  const page = await open();
  await page.route('**/api/chat/agent', () => {}, { times: 1 });
  await ask(page, '1 + 1');
  await shows(page.locator('.waiting')).toMatch(/^Waiting for the server… \d+ s$/);
  await button(page, 'Stop').click();
  await hasFocus(page.getByLabel('Message'));
  await ask(page, '6 * 7');
  await shows(page.locator('.question, .answer')).toBe('6 * 7|42');
});

test('a message sent with no network fails in plain words', async () => {
  const page = await open();
  await page.locator('.welcome').waitFor();
  await page.context().setOffline(true);
  await ask(page, '6 * 7');
  await shows(page.getByRole('alert')).toBe('The server cannot be reached.');
  await page.context().setOffline(false);
  await button(page, 'Retry').click();
  await shows(page.locator('.question, .answer, .error')).toBe('6 * 7|42');
});

test('a frozen server is named, nothing is drawn through it, and the reply goes on after it', async () => {
  const { page, chat, replies } = await openWithProvider(open);
  await ask(page, 'Hi');
  const reply = await replies.next();
  await page.locator('.timeline').waitFor();
  chat.freeze();
  await shows(page.locator('.waiting')).toMatch(UNANSWERED);
  await shows(page.locator('.badge, .reply .note')).toBe('Server unreachable|0 ms');
  await photograph(page, 'frozen');
  chat.thaw();
  reply.end(chatText('Hello') + chatEnd());
  await shows(page.locator('.badge, .answer')).toBe('real-model|Hello');
  await page.reload();
  await shows(page.locator('.stalled, .timeline')).toMatch(/^There is no timeline[^|]*$/);
});

test('a Stop that could not be sent is sent again, also after a reload', async () => {
  const { page, provider, replies } = await openWithProvider(open);
  await ask(page, 'Hi');
  await replies.next();
  await page.route('**/stream', (route) => route.abort());
  await button(page, 'Stop').click();
  await shows(page.locator('.waiting')).toMatch(/told to stop/);
  await page.reload();
  await page.locator('.waiting').waitFor();
  expect(provider.requests[0].isClosed).toBeFalsy();
  await page.unroute('**/stream');
  await shows(page.locator('article .notice')).toBe('Stopped.');
  await expect.poll(() => provider.requests[0].isClosed).toBe(true);
});

test('a Stop that came too late does not stop the retry that another tab makes', async () => {
  const { page, replies } = await openWithProvider(open);
  await ask(page, 'Hi');
  const reply = await replies.next();
  await page.route('**/stream', (route) => route.abort());
  await button(page, 'Stop').click();
  reply.writeHead(401).end('{}');
  await button(page, 'Retry').waitFor();
  await page.unroute('**/stream');
  await button(await open({ beside: page }), 'Retry').click();
  await shows(page.locator('.waiting')).toMatch(/^Waiting for the model/);
  await replies.next(chatText('Hello') + chatEnd());
  await shows(page.locator('.answer')).toBe('Hello');
});

test('a server that restarts with a provider gets its badge, and its loss of the chat is told', async () => {
  const first = await startChat();
  onTestFinished(first.stop);
  const page = await open({ url: first.url });
  await ask(page, '6 * 7');
  await finished(page);
  await button(page, 'Sub-agent').click();
  await page.locator('.child').waitFor();
  await first.stop();
  await shows(page.locator('.waiting')).toMatch(UNANSWERED);

  const { replies } = await startWithProvider(undefined, { PORT: new URL(first.url).port });
  await shows(page.locator('.badge, .suggestions button')).toBe('real-model|Clear the chat');
  await shows(page.getByRole('alert')).toMatch(
    /no longer has this reply.*no longer has the earlier messages/,
  );
  await button(page, 'Retry').click();
  await replies.next(chatText('Hello') + chatEnd());
  await shows(page.locator('.answer, [role=alert]')).toBe('Hello');
});

test('a run that gives up says why in words', async () => {
  const { page } = await openWithProvider(open, (response) =>
    response.end(chatText('Thought: Hm.') + chatEnd()),
  );
  await ask(page, 'Hi', 'ReAct');
  await finished(page);
  await shows(page.locator('article .notice').last()).toBe(
    'The model kept making mistakes, so the agent gave up.',
  );
});
