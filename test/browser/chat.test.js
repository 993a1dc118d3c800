import { once } from 'node:events';
import { get } from 'node:http';
import { describe, expect, test } from 'vitest';
import {
  ask,
  button,
  finished,
  isInView,
  overflows,
  photograph,
  shows,
  usePages,
} from '../support/browser.js';

const TOWERS = 'How many Eiffel Towers would reach the top of Mount Fuji?';
const PHONE = { viewport: { width: 375, height: 667 } };
const open = usePages();

test('several tools run at once, each in a lane, and the answer is Markdown', async () => {
  const page = await open({ viewport: { width: 1000, height: 1020 } });
  await shows(page.locator('.badge')).toBe('Scripted model');
  await photograph(page, 'welcome');
  await button(page, 'Compare Mount Fuji').click();
  await page.locator('.tool .running').nth(1).waitFor();
  await finished(page);
  expect(await page.locator('.call').count()).toBe(3);
  await shows(page.locator('.answer td')).toBe('Mount Fuji|3776 m|Angel Falls|979 m|Eiffel Tower|330 m');
  await shows(page.locator('.lead')).toMatch(/^Starting tools early saved [\d.]+ m?s\.$/);
  await shows(page.locator('.axis')).toMatch(/^0s[\d.]+s/);
  await shows(page.locator('.agent')).toBe('Tool calls agent');
  const [tokens, end] = await Promise.all(
    ['.lane .tokens', '.lane .end'].map((bar) => page.locator(bar).first().boundingBox()),
  );
  expect(tokens.x + tokens.width).toBeCloseTo(end.x, 0);
  await photograph(page, 'chat');
});

test.each([
  ['Approve', /^Saved in the server's memory/],
  ['Deny', /^That did not work.*refused/],
])('a call waits across a reload for %s', async (choice, answer) => {
  const page = await open();
  await button(page, 'Save a note').click();
  await button(page, choice).waitFor();
  await photograph(page, 'approval');
  await page.reload();
  await button(page, choice).dblclick();
  await finished(page);
  await shows(page.locator('.answer')).toMatch(answer);
  expect(await page.locator('article, .tool, .error, .approval').count()).toBe(2);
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
  expect(await button(page, 'sea otters').isEnabled()).toBe(true);
});

describe('on a phone', () => {
  test("the running plan step stays in view, and the timeline counts the plan's steps", async () => {
    const page = await open({ ...PHONE, colorScheme: 'dark' });
    await ask(page, TOWERS, 'Plan-and-Execute');
    const third = page.locator('.plan li[value="3"][aria-current]');
    await third.waitFor();
    expect(await page.locator('.log').evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(200);
    expect(await isInView(page.locator('.plan [aria-current]'))).toBe(true);
    await photograph(page, 'phone-plan');
    await finished(page);
    await shows(page.locator('.reply > :first-child').last()).toBe('Plan step 4, reply 2');
    expect(await overflows(page)).toBe(false);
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

describe('when the server fails', () => {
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
    await shows(page.getByRole('alert')).toBe('The server could not take the message.');
    await button(page, 'Retry').click();
    await shows(page.locator('.question, .answer, .error')).toBe('6 * 7|42');
    expect(await page.getByLabel('Message').inputValue()).toBe('');
  });

  test('a hung server shows as a wait, which can be stopped', async () => {
    const page = await open();
    await page.route('**/api/chat/agent', () => {}, { times: 1 });
    await ask(page, '1 + 1');
    await shows(page.locator('.waiting')).toMatch(/^Waiting for the server… \d+ s$/);
    await button(page, 'Stop').click();
    await ask(page, '6 * 7');
    await shows(page.locator('article .notice, .answer')).toBe('Stopped.|42');
  });

  test("the model's badge recovers", async () => {
    const page = await open({
      before: (blank) => blank.route('**/api/model', (route) => route.abort(), { times: 1 }),
    });
    await shows(page.locator('.badge')).toBe('Server unreachable');
    await shows(page.locator('.badge')).toBe('Scripted model');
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
