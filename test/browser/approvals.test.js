import { expect, test } from 'vitest';
import {
  AGENTS,
  ask,
  button,
  finished,
  hasFocus,
  holdBack,
  openWithProvider,
  photograph,
  shows,
  usePages,
} from '../support/browser.js';
import { chatEnd, chatText } from '../support/wire.js';

const NOTE = 'Save a note that the otters are fed at noon.';
const SAVE = chatText('Action: save_note\nAction Input: {"input": "Kelp"}') + chatEnd();
const open = usePages();

const statuses = (page) => page.locator('.tool .status');

async function openPaused(message = NOTE, agent) {
  const page = await open();
  await ask(page, message, agent);
  await page.locator('.approval').first().waitFor();
  return page;
}

test.each(AGENTS)('under %s, a call waits across a reload, and is approved or denied', async (agent) => {
  const page = await openPaused(NOTE, agent);
  await page.reload();
  const posts = [];
  page.on('request', (request) => request.method() === 'POST' && posts.push(request));
  await button(page, 'Approve').dblclick();
  await shows(page.locator('.answer')).toMatch(/^Saved in the server's memory/);
  await finished(page);
  expect(posts).toHaveLength(1);
  await ask(page, NOTE);
  await button(page, 'Deny').click();
  await shows(page.locator('.answer').nth(1)).toBe('I left out what you denied.');
  await shows(statuses(page)).toBe('done|denied');
  expect(await page.locator('.error, .approval, [data-status$=failed]').count()).toBe(0);
});

test('Approve is one Tab away, and the focus then returns to the box', async () => {
  const page = await openPaused();
  await hasFocus(page.locator('.approval'));
  await page.keyboard.press('Enter');
  await page.keyboard.press('Tab');
  await hasFocus(button(page, 'Approve'));
  await page.keyboard.press('Enter');
  await hasFocus(page.getByLabel('Message'));
  await shows(statuses(page)).toBe('done');
});

test('an approval does not take the focus from one who is typing', async () => {
  const { page, replies } = await openWithProvider(open);
  await ask(page, 'Save it', 'ReAct');
  await page.keyboard.type('And th');
  await replies.next(SAVE);
  await page.locator('.approval').waitFor();
  await page.keyboard.type('en');
  expect(await page.getByLabel('Message').inputValue()).toBe('And then');
});

test('the first of two decisions shows at once, and a reload keeps it', async () => {
  const page = await openPaused('Save two notes: buy kelp, and clean the pool.');
  await button(page, 'Approve').first().click();
  await hasFocus(page.locator('.approval').last());
  await photograph(page, 'approval');
  await page.reload();
  await shows(page.locator('.decision')).toBe('Approved. 1 more to decide.');
  await button(page, 'Deny').last().click();
  await shows(statuses(page)).toBe('done|denied');
});

test('a call that is approved after a denied one is shown as skipped', async () => {
  const page = await openPaused('Save two notes: buy kelp, and clean the pool.');
  await button(page, 'Deny').first().click();
  await button(page, 'Approve').last().click();
  await shows(statuses(page)).toBe('denied|skipped');
});

test('Approve and then Escape shows the note as saved', async () => {
  const { page, replies } = await openWithProvider(open);
  await ask(page, 'Save it', 'ReAct');
  await replies.next(SAVE);
  // The page hears nothing until the note has been saved and Escape pressed.
  let route;
  await page.route('**/api/chat/react', (held) => void (route = held), { times: 1 });
  await button(page, 'Approve').click();
  await expect.poll(() => route).toBeDefined();
  const sent = route.fetch();
  await replies.next();
  await page.keyboard.press('Escape');
  await route.fulfill({ body: '' });
  await sent;
  await shows(page.locator('.tool .status, article .notice')).toBe('done|Stopped.');
});

test('a Stop that overtakes an approval keeps its call from running', async () => {
  const page = await openPaused();
  const decision = await holdBack(page, '**/api/chat/agent');
  await button(page, 'Approve').click();
  await Promise.all([page.waitForResponse('**/stream'), page.keyboard.press('Escape')]);
  decision.release();
  await shows(page.locator('.tool .status, article .notice, [role=alert]')).toBe('cancelled|Stopped.');
});

test('an approval whose reply is dropped shows the note as saved', async () => {
  const page = await openPaused();
  await page.route('**/api/chat/agent', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, 'Approve').click();
  await shows(page.locator('.answer')).toMatch(/^Saved/);
  await shows(page.locator('.tool .status, [role=alert]')).toBe('done');
});

test('an approval that never arrived can be given again', async () => {
  const page = await openPaused();
  await page.route('**/api/chat/agent', (route) => route.abort(), { times: 1 });
  await button(page, 'Approve').click();
  await shows(page.getByRole('alert')).toContain('did not reach the server');
  await button(page, 'Approve').click();
  await shows(page.locator('.tool .status, [role=alert]')).toBe('done');
});

test('a second tab shows what the first has approved, even if it is denied there too late', async () => {
  const page = await openPaused();
  const other = await open({ beside: page });
  const deaf = await open({
    beside: page,
    before: (blank) => blank.addInitScript(() => (BroadcastChannel.prototype.addEventListener = () => {})),
  });
  await button(deaf, 'Deny').waitFor();
  await button(page, 'Approve').click();
  await shows(statuses(other)).toBe('done');
  await button(deaf, 'Deny').click();
  await shows(statuses(deaf)).toBe('done');
});

test('Retry keeps the card of an action that ran, and the model is told of it', async () => {
  const { page, provider, replies } = await openWithProvider(open);
  await ask(page, 'Save it', 'ReAct');
  await replies.next(SAVE);
  await button(page, 'Approve').click();
  (await replies.next()).writeHead(401).end('{}');
  await button(page, 'Retry').click();
  await replies.next(chatText('Final Answer: It is saved.') + chatEnd());
  await finished(page, 1);
  await page.reload();
  await shows(page.locator('.tool .status, .answer')).toBe('done|It is saved.');
  expect(JSON.stringify(provider.requests.at(-1).body.messages)).toContain('as note 1: Kelp');
});
