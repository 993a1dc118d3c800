import { once } from 'node:events';
import { get } from 'node:http';
import { describe, expect, test } from 'vitest';
import {
  ask,
  button,
  finished,
  hasFocus,
  holdBack,
  isInView,
  openWithProvider,
  overflows,
  PHONE,
  photograph,
  shows,
  TOWERS,
  usePages,
} from '../support/browser.js';
import { chatEnd, chatText } from '../support/wire.js';

const open = usePages();

test('several tools run at once, each in a lane, and the answer is Markdown', async () => {
  const page = await open({ viewport: { width: 1000, height: 1130 } });
  await shows(page.locator('.badge')).toBe('Scripted model');
  await photograph(page, 'welcome');
  await button(page, 'Compare Mount Fuji').click();
  await page.locator('.tool [data-status=running]').nth(1).waitFor();
  await hasFocus(page.getByLabel('Message'));
  await finished(page);
  await shows(page.locator('.call .name span')).toBe(
    'the summit of Mount Fuji|the drop of Angel Falls|how tall the Eiffel Tower is',
  );
  await shows(page.locator('.lead').first()).toMatch(/^Started [\d.]+ m?s before the reply ended\.$/);
  await shows(page.locator('.answer td')).toBe('Mount Fuji|3776 m|Angel Falls|979 m|Eiffel Tower|330 m');
  await shows(page.locator('.saved')).toMatch(/^Starting tools early saved [\d.]+ m?s\.$/);
  await shows(page.locator('.axis')).toMatch(/^0s[\d.]+s/);
  await shows(page.locator('.agent')).toBe('Tool calls agent');
  const [tokens, end] = await Promise.all(
    ['.lane .tokens', '.lane .end'].map((bar) => page.locator(bar).first().boundingBox()),
  );
  expect(tokens.x + tokens.width).toBeCloseTo(end.x, 0);
  await photograph(page, 'chat');
});

test('a prefetched read has a lane that begins before the model has asked', async () => {
  const page = await open();
  await button(page, 'Prefetch').click();
  await shows(page.locator('.answer')).toMatch(/^Order A-1042/);
  await shows(page.locator('.lead')).toMatch(/^Prefetched [\d.]+ m?s before the model asked\.$/);
  const [guess, run] = await Promise.all(
    ['.lane .guess', '.lane .run'].map((bar) => page.locator(bar).boundingBox()),
  );
  expect(guess.x).toBeLessThan(run.x);
  await photograph(page, 'prefetch');
});

test('a prefetch that ends before the model asks has a bar of its own length, and counts as saved', async () => {
  const { page, replies } = await openWithProvider(open);
  await ask(page, 'Where is A-1042?', 'ReAct');
  const reply = await replies.next();
  await shows(page.locator('.reply .note')).toMatch(/^([3-9]|\d\d)\.\d s$/);
  reply.end(chatText('Action: track_order\nAction Input: {"input": "A-1042"}') + chatEnd());
  await replies.next(chatText('Final Answer: Friday') + chatEnd());
  await finished(page);
  await shows(page.locator('.lead')).toMatch(/^Prefetched, and ready [\d.]+ m?s before the model asked\.$/);
  await shows(page.locator('.saved')).toMatch(/ saved [\d.]+ s\.$/);
  const [guess, end] = await Promise.all(
    ['.lane .guess', '.lane .end'].map((bar) => page.locator(bar).boundingBox()),
  );
  expect([guess.x + guess.width < end.x - 10, await page.locator('.lane .run').count()]).toEqual([true, 0]);
  await photograph(page, 'prefetch-ready');
});

test("after a reload, a running turn has no agent's name until it has the right one", async () => {
  const { page, replies } = await openWithProvider(open);
  await ask(page, 'Hi', 'ReAct');
  await replies.next();
  const stream = await holdBack(page, '**/stream');
  await page.reload();
  await shows(page.locator('.question, .agent')).toBe('Hi');
  stream.release();
  await shows(page.locator('.agent')).toBe('ReAct agent');
});

test('notes are numbered on, also past the hundred that are kept', async () => {
  const { saveNote } = await import('../../examples/chat/server/tools.ts');
  const results = Array.from({ length: 102 }, () => saveNote.execute('a'));
  expect(results.at(-1)).toContain('note 102');
});

test("a sub-agent's work and its progress show in its card", async () => {
  const page = await open({ colorScheme: 'dark' });
  await button(page, 'Sub-agent').click();
  await page.locator('.child .progress', { hasText: /^Reading note \d of 5/ }).waitFor();
  await photograph(page, 'sub-agent');
  await shows(page.locator('.answer')).toMatch(/^The researcher reports: .*Fuji is 3776 m/);
  await shows(page.locator('.status, .progress')).toBe('done|done');
});

test("the timeline is the server's, in a tab that was away, after a reload and on a wrong clock", async () => {
  const page = await open();
  const drawn = (tab) => tab.locator('.timeline').innerHTML();
  const late = await open({ beside: page, before: (blank) => blank.clock.setSystemTime(0) });
  await late.route('**/stream', () => {});
  await ask(page, TOWERS);
  await finished(page);
  const truth = await drawn(page);
  await late.unroute('**/stream');
  for (const tab of [page, late]) {
    await tab.reload();
    expect(await drawn(tab)).toBe(truth);
  }
});

test('the chat is loaded from the server, shows in another tab, and can be cleared', async () => {
  const page = await open();
  await ask(page, '6 * 7', 'ReAct');
  await finished(page);
  const other = await open({ beside: page });
  await shows(other.locator('.question, .agent, .answer')).toBe('6 * 7|ReAct agent|42');
  await ask(page, '1 + 1', 'Tool calls');
  await shows(other.locator('.answer')).toBe('42|2');
  other.on('dialog', (dialog) => dialog.accept());
  await button(other, 'Clear the chat').click();
  for (const tab of [other, page]) await tab.locator('.welcome').waitFor();
});

test('a step whose tool failed is not shown as done', async () => {
  const page = await open();
  await ask(page, '1/0', 'Plan-and-Execute');
  await finished(page);
  await shows(page.locator('.status')).toBe('failed|failed');
});

test('a reload in mid-run carries on, with nothing lost or doubled', async () => {
  const page = await open();
  await ask(page, TOWERS);
  await page.locator('.tool').first().waitFor();
  await page.reload();
  await finished(page);
  await shows(page.locator('.tool .status')).toBe('done|done|done|done');
  await shows(page.locator('.tool pre').first()).toBe('{"input":"the summit of Mount Fuji"}');
  await shows(page.locator('.answer')).toBe('About 11.4 Eiffel Towers.');
});

test('the script says what it is, and its suggestions stay in reach', async () => {
  const page = await open();
  await ask(page, 'What is 1,000 + 2,000?');
  await finished(page);
  await ask(page, 'And in feet?');
  await finished(page, 1);
  await shows(page.locator('.answer')).toMatch(/^3000\|I am a script.*STEPSTREAM_MODEL/);
  expect(await button(page, 'Prefetch').isEnabled()).toBe(true);
});

describe('on a phone', () => {
  test('every suggestion is in view, at first and after an answer', async () => {
    const page = await open(PHONE);
    const suggestions = page.locator('.suggestions button');
    await suggestions.first().waitFor();
    await photograph(page, 'phone-welcome');
    for (const each of await suggestions.all()) expect(await isInView(each)).toBe(true);
    expect(await overflows(page)).toBe(false);
    await button(page, 'A sum').click();
    await finished(page);
    for (const each of await suggestions.all()) await expect.poll(() => isInView(each)).toBe(true);
    expect([await isInView(page.locator('.answer')), await overflows(page)]).toEqual([true, false]);
    await photograph(page, 'phone-answer');
  });

  test("a plan's results show as they come, and the running step's work stays in view", async () => {
    const { page, replies } = await openWithProvider(open, undefined, { ...PHONE, colorScheme: 'dark' });
    const steps = ['One', 'Two', 'Three', 'Four', 'Five', 'Six'];
    const call = (sum) => chatText(`Thought: Add.\nAction: calculator\nAction Input: {"input": "${sum}"}`);
    await ask(page, 'Count', 'Plan-and-Execute');
    await replies.next(chatText(JSON.stringify(steps)) + chatEnd());
    for (const number of [1, 2, 3]) {
      await replies.next(call(`${number} + 0`) + chatEnd());
      await replies.next(chatText(`Final Answer: It is ${number}.`) + chatEnd());
      await replies.next(chatText(JSON.stringify(steps.slice(number))) + chatEnd());
    }
    (await replies.next()).write(call('4 + 0'));
    await shows(page.locator('[aria-current] .output')).toBe('4');
    await shows(page.locator('.result:visible')).toBe('It is 1.|It is 2.|It is 3.');
    for (const part of ['> .title', '.tool'])
      await expect.poll(() => isInView(page.locator(`[aria-current] ${part}`))).toBe(true);
    await shows(page.locator('.reply .name:visible')).toBe('Plan step 4, reply 1');
    expect(await overflows(page)).toBe(false);
    await photograph(page, 'phone-plan');
  });

  test('the answer is in view after a visit to the other tab, and a reader who scrolled up gets a hint', async () => {
    const page = await open(PHONE);
    await ask(page, TOWERS, 'Reflexion');
    await page.getByRole('tab', { name: 'Playground' }).click();
    await page.locator('article[aria-busy=false]').waitFor({ state: 'attached' });
    await page.getByRole('tab', { name: 'Chat' }).click();
    await expect.poll(() => isInView(page.locator('.answer'))).toBe(true);
    await shows(page.locator('.reply > :first-child')).toMatch(/^Trial 1, reply 1\|Trial 2, reply 1\|/);
    await shows(page.locator('.notice')).toMatch(/Trial 1 was rejected.*guess/);
    await photograph(page, 'phone-reflexion');

    await page.locator('.log').evaluate((log) => log.scrollTo(0, 0));
    await button(page, 'Jump to the latest').click();
    await expect.poll(() => isInView(page.locator('.answer'))).toBe(true);
  });

  test('at 320 px the header takes one row, and every target is 44 px', async () => {
    const page = await open({ viewport: { width: 320, height: 568 } });
    await ask(page, '6 * 7', 'ReAct');
    await finished(page);
    for (const tab of ['Chat', 'Playground']) {
      await page.getByRole('tab', { name: tab }).click();
      const small = await page
        .locator(':is(button, select, input, textarea, summary):visible')
        .evaluateAll((targets) =>
          targets
            .filter((target) => Math.min(target.offsetWidth, target.offsetHeight) < 44)
            .map(({ outerHTML }) => outerHTML),
        );
      expect([small, await overflows(page)]).toEqual([[], false]);
      await photograph(page, `narrow-${tab}`);
    }
    expect((await page.locator('header').boundingBox()).height).toBeLessThan(60);
  });
});

test('requests from other sites and from strangers are refused', async () => {
  const url = (await open()).url();
  const post = (headers) => fetch(`${url}api/chat/agent`, { method: 'POST', headers, body: '{}' });
  const [form, stranger] = await Promise.all([
    post({ origin: 'https://other.example', cookie: 'visitor=1' }),
    post(),
  ]);
  const [renamed] = await once(get(url, { headers: { host: 'other.example' } }), 'response');
  expect([form.status, stranger.status, renamed.resume().statusCode]).toEqual([415, 401, 403]);
});
