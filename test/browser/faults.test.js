import { expect, onTestFinished, test } from 'vitest';
import {
  ask,
  button,
  finished,
  hasFocus,
  holdBack,
  openWithProvider,
  PHONE,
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
  expect(await button(page, 'Retry').count()).toBe(0);
});

test.each([
  [500, 'Oops', /^The provider (?!refused).*HTTP 500/, 1],
  [400, "This model's maximum context length is 8192 tokens.", /too long for the model/, 0],
])(
  "a provider's %i is told as it is, with Retry only if that could help",
  async (status, message, words, retries) => {
    const { page } = await openWithProvider(open, (response) =>
      response.writeHead(status, { 'retry-after': '0' }).end(JSON.stringify({ error: { message } })),
    );
    await ask(page, 'Hi');
    await shows(page.getByRole('alert')).toMatch(words);
    await shows(page.locator('.reply .note')).toBe('failed');
    expect(await button(page, 'Retry').count()).toBe(retries);
  },
);

test('with its cookie cleared, the page says so once and stops asking', async () => {
  const page = await open();
  await page.locator('.welcome').waitFor();
  await page.context().clearCookies();
  const requests = [];
  page.on('request', (request) => request.url().includes('/api/chat') && requests.push(request.method()));
  await ask(page, '6 * 7');
  await shows(page.getByRole('alert')).toMatch(/^The server does not know this browser[^|]*$/);
  for (let polls = 0; polls < 2; polls++) await page.waitForResponse('**/api/status');
  expect([requests, await button(page, 'Retry').count()]).toEqual([['POST', 'GET'], 0]);
});

test('a reload while a message is on its way says so, and it can be sent again by keyboard', async () => {
  const page = await open(PHONE);
  await page.route('**/api/chat/react', () => {}, { times: 1 });
  await ask(page, '6 * 7', 'ReAct');
  await page.locator('.waiting').waitFor();
  await page.reload();
  await shows(page.locator('.question, .error p')).toMatch(
    /^6 \* 7\|The page was reloaded.*may still arrive/,
  );
  await photograph(page, 'phone-unsent');
  await button(page, 'Retry').press('Enter');
  await shows(page.locator('.question, .agent, .answer, .error')).toBe('6 * 7|ReAct agent|42');
  await page.reload();
  await shows(page.locator('.question, .answer, .error')).toBe('6 * 7|42');
});

/** Sends a message, and reloads while a proxy holds its POST. `deliver` passes that on, and waits for its whole reply. */
async function reloadWithMessageHeld() {
  const { page, provider } = await openWithProvider(open, (response) =>
    response.end(chatText('Hello') + chatEnd()),
  );
  await page.route('**/api/chat/agent', () => {}, { times: 1 });
  const [held] = await Promise.all([page.waitForRequest('**/api/chat/agent'), ask(page, 'Hi')]);
  await page.reload();
  await shows(page.getByRole('alert')).toMatch(/may still arrive/);
  return { page, provider, deliver: () => page.request.post(held.url(), { data: held.postDataJSON() }) };
}

test('a message that arrives after a reload is shown with its reply, and leaves the box', async () => {
  const { page, deliver } = await reloadWithMessageHeld();
  await page.reload();
  await expect.poll(() => page.getByLabel('Message').inputValue()).toBe('Hi');
  await deliver();
  await shows(page.locator('.question, .answer, .error')).toBe('Hi|Hello');
  expect(await page.getByLabel('Message').inputValue()).toBe('');
});

test.each([
  ['Send', 'before'],
  ['Send', 'after'],
  ['Retry', 'before'],
  ['Retry', 'after'],
])('%s does not repeat a message whose first POST arrives %s it', async (name, order) => {
  const { page, provider, deliver } = await reloadWithMessageHeld();
  const record = await holdBack(page, '**/messages');
  if (order === 'before') await deliver();
  await button(page, name).press('Enter');
  await shows(page.locator('.answer')).toBe('Hello');
  if (order === 'after') await deliver();
  record.release();
  await page.reload();
  await shows(page.locator('.question, .answer, .error')).toBe('Hi|Hello');
  expect(provider.requests).toHaveLength(1);
});

test.each([
  ['arrives', (route) => route.continue()],
  ['is lost', (route) => route.abort()],
])('a Stop that %s still counts when the next message is refused', async (_, handle) => {
  const { page, provider, replies } = await openWithProvider(open);
  await ask(page, 'One');
  await replies.next();
  await page.locator('.timeline').waitFor();
  const record = await holdBack(page, '**/messages');
  await page.route('**/stream', handle, { times: 1 });
  await page.keyboard.press('Escape');
  await ask(page, 'x'.repeat(270_000));
  await page.getByRole('alert').waitFor();
  record.release();
  await expect.poll(() => provider.requests[0].isClosed).toBe(true);
  await shows(page.locator('article .notice, .error p')).toMatch(/^Stopped\.\|That message is too long/);
});

test('Stop does not wait for the chat to load', async () => {
  const { page, provider, replies } = await openWithProvider(open);
  await ask(page, 'One');
  await replies.next();
  await holdBack(page, '**/messages');
  await page.keyboard.press('Escape');
  await expect.poll(() => provider.requests[0].isClosed).toBe(true);
});

test('a slow Stop does not stop the next message', async () => {
  const { page, provider, replies } = await openWithProvider(open);
  await ask(page, 'One');
  await replies.next();
  await page.locator('.timeline').waitFor();
  const stop = await holdBack(page, '**/stream');
  await page.keyboard.press('Escape');
  await ask(page, 'Two');
  await shows(page.locator('.waiting')).toMatch(/^Waiting for the server/);
  expect(provider.requests).toHaveLength(1);
  stop.release();
  await replies.next(chatText('Hello') + chatEnd());
  await shows(page.locator('.question, article .notice, .answer')).toBe('One|Stopped.|Two|Hello');
});

test("a Stop in a tab that is behind does not stop another tab's later message", async () => {
  const { page, replies } = await openWithProvider(open);
  await ask(page, 'One');
  await replies.next();
  await page.locator('.timeline').waitFor();
  const record = await holdBack(page, '**/messages');
  // The tab drops its stream to load the chat, as it does when another has changed it.
  await Promise.all([
    page.waitForRequest('**/messages'),
    page.evaluate(() => new BroadcastChannel('chat').postMessage('changed')),
  ]);
  const other = await open({ beside: page });
  await other.locator('.timeline').waitFor();
  await button(other, 'Stop').click();
  await ask(other, 'Two');
  const reply = await replies.next();
  await button(page, 'Stop').click();
  record.release();
  await shows(page.locator('.question')).toBe('One|Two');
  reply.end(chatText('Hello') + chatEnd());
  await shows(page.locator('article .notice, .answer')).toBe('Stopped.|Hello');
});

test('on a slow link, Stop and a quick new message leave nothing running in the old turn', async () => {
  const { page, replies } = await openWithProvider(open);
  await ask(page, 'Where is B-1?', 'ReAct');
  (await replies.next()).write(chatText('Action: calculator\nAction Input: {"input": "6 *'));
  await shows(page.locator('.status')).toBe('writing');
  await holdBack(page, '**/messages');
  await page.keyboard.press('Escape');
  await ask(page, 'Next');
  await shows(page.locator('.status, article .notice')).toBe('cancelled|Stopped.');
});

test('on a slow link, an approved call shows as done while the next message is answered', async () => {
  const { page, replies } = await openWithProvider(open);
  await ask(page, 'Save it', 'ReAct');
  await replies.next(chatText('Action: save_note\nAction Input: {"input": "Kelp"}') + chatEnd());
  await page.locator('.approval').waitFor();
  // The decision arrives, and its response never comes back.
  await page.route('**/api/chat/react', (route) => void route.fetch().catch(() => {}), { times: 1 });
  await button(page, 'Approve').click();
  await replies.next();
  const record = await holdBack(page, '**/messages');
  await page.keyboard.press('Escape');
  await ask(page, 'Next');
  await shows(page.locator('.status')).toBe('may have run');
  record.release();
  await shows(page.locator('.status')).toBe('done');
  expect(await page.locator('article[aria-busy=true] .question').textContent()).toBe('Next');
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
