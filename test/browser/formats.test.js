import { describe, expect, test } from 'vitest';
import {
  ask,
  button,
  finished,
  hasFocus,
  isInView,
  openWithProvider,
  overflows,
  PHONE,
  photograph,
  shows,
  usePages,
} from '../support/browser.js';
import { chatEnd, chatText } from '../support/wire.js';

const open = usePages();
const SIZES = Object.entries({
  desktop: { viewport: { width: 1000, height: 900 } },
  phone: { ...PHONE, colorScheme: 'dark' },
});

describe.each(SIZES)('on a %s', (size, options) => {
  test('each card of a typed answer has a look-up and a lane, which a reload keeps', async () => {
    const page = await open(options);
    await button(page, 'Typed answer').press('Enter');
    await finished(page);
    await shows(page.locator('.cards .output')).toMatch(/3776 m.*\|.*979 m.*\|.*330 m/);
    await shows(page.locator('.call .name span')).toBe('Mount Fuji|Angel Falls|Eiffel Tower');
    await shows(page.locator('.lead')).toMatch(/^(Started [\d.]+ m?s before the reply ended\.\|?){3}$/);
    const drawn = await page.locator('article').innerHTML();
    await page.reload();
    await expect.poll(() => page.locator('article').innerHTML()).toBe(drawn);
    expect(await overflows(page)).toBe(false);
    await photograph(page, `${size}-cards`);
  });

  test('the files of a reply with tags are shown as text, and a reload keeps them', async () => {
    const page = await open(options);
    await button(page, 'Tags').press('Enter');
    await finished(page);
    await page.reload();
    await shows(page.locator('.file .title, .agent')).toBe('Files agent|index.htmldone|counter.jsdone');
    await shows(page.locator('.file pre').first()).toMatch(/^<!doctype html>\n[^]*<\/script>$/);
    await shows(page.locator('.answer')).toBe(
      'Here is a counter, in two files.|Open index.html in a browser.',
    );
    expect(await overflows(page)).toBe(false);
    await photograph(page, `${size}-files`);
  });
});

test('a card is looked up while it is still written, also across a reload, and a wrong type breaks nothing', async () => {
  const { page, replies } = await openWithProvider(open, undefined, PHONE);
  await ask(page, 'Suggest', 'Cards');
  const reply = await replies.next();
  reply.write(chatText('{"intro": "Some.", "cards": [{"name": "Sea ott'));
  await shows(page.locator('.cards li, .call')).toBe('Sea ottwriting');
  reply.write(chatText('ers", "text": "They flo'));
  await page.reload();
  await shows(page.locator('.cards li p')).toMatch(/^They flo\|Sea otters wrap/);
  await shows(page.locator('.lead')).toBe('Started while the model was writing.');
  await expect.poll(() => isInView(page.locator('.cards li'))).toBe(true);
  await photograph(page, 'phone-cards-writing');
  reply.write(chatText('at."}, null, {"name": {"a": 1}, "text": "Cut'));
  await shows(page.locator('.cards li p').last()).toBe('Cut');
  await page.keyboard.press('Escape');
  await shows(page.locator('.cards .status')).toBe('unfinished|unfinished');
});

test('a file types out, also across a reload, and one that is stopped is not shown as done', async () => {
  const { page, replies } = await openWithProvider(open, undefined, PHONE);
  await ask(page, 'Write', 'Files');
  const reply = await replies.next();
  reply.write(chatText('<file path="a.html">\n<img src=x'));
  await shows(page.locator('.file')).toBe('a.htmlwriting<img src=x');
  await page.reload();
  reply.write(chatText('>\n</file>\n<file path="b.js">let'));
  await shows(page.locator('.file')).toBe('a.htmldone<img src=x>|b.jswritinglet');
  await expect.poll(() => isInView(page.locator('.file').last())).toBe(true);
  await page.keyboard.press('Escape');
  await shows(page.locator('.file .status')).toBe('done|unfinished');
  await ask(page, 'Again');
  await replies.next(chatText('<file>a < b</file>') + chatEnd());
  await shows(page.locator('.file').last()).toBe('A filedonea < b');
});

describe('the playground', () => {
  async function openOn(format, options) {
    const page = await open(options);
    await page.getByRole('tab', { name: 'Playground' }).click();
    await page.getByLabel('Format').selectOption(format);
    await shows(page.getByRole('status')).toMatch(/^Read: \d+ ready fields, and no problems\.$/);
    return page;
  }
  const valueOn = (page) => expect.poll(async () => JSON.parse(await page.locator('.value').textContent()));

  test.each(SIZES)(
    'on a %s, shows the value growing and where each field was ready, by keyboard',
    async (size, options) => {
      const page = await openOn('jsonFormat', options);
      const fuji = { name: 'Mount Fuji', metres: 3776 };
      const whole = { sights: [fuji, { name: 'Eiffel Tower', metres: 330 }] };
      await valueOn(page).toEqual(whole);
      await page.getByRole('slider').press('Home');
      await shows(page.locator('.value')).toBe('No value yet.');
      for (let chunk = 0; chunk < 6; chunk++) await page.keyboard.press('ArrowRight');
      await valueOn(page).toEqual({ sights: [{ name: 'Mount Fuj' }] });
      await photograph(page, `${size}-playground-json`);
      await button(page, /^sights\.0 was ready by line \d, with \d+ characters still to come/).press('Enter');
      await expect
        .poll(async () => JSON.parse(await page.locator('.value').textContent()).sights[0])
        .toEqual(fuji);
      await shows(page.locator('mark')).toContain('}');
      await button(page, 'Play').press('Enter');
      await valueOn(page).toEqual(whole);
      await hasFocus(button(page, /^Play$/));
      expect(await overflows(page)).toBe(false);
    },
  );

  test.each([
    ['jsonFormat', 'sights.0', 'by line 3, with 47 characters', '}'],
    ['labelFormat', 'reason', 'by line 2, with 2 characters', '*'],
  ])('in %s, says where %s closed, and not where its chunk ends', async (format, name, place, closer) => {
    const page = await openOn(format);
    await button(page, `${name} was ready ${place} still to come.`).click();
    await shows(page.locator('mark')).toBe(closer);
  });

  test('takes tags, as names or as JSON, and keeps them across a reload', async () => {
    const page = await openOn('tagFormat');
    await shows(page.locator('.ready code')).toMatch(/1 <file>.*2 <shell>/);
    await photograph(page, 'playground-tags');
    await page.getByLabel('Model output').fill('<n>"7"</n><n>');
    await page.getByLabel('Tags').fill('{"n": {"json": {"type": "number"}}}');
    await page.reload();
    await expect.poll(async () => JSON.parse(await page.locator('.value').textContent())[0].body).toBe(7);
    await shows(page.locator('.problem code')).toBe('unclosed_tag');
    await page.getByLabel('Tags').fill('{"n": {"json": null}}');
    await expect.poll(async () => JSON.parse(await page.locator('.value').textContent())[0].body).toBe('7');
    await page.getByLabel('Tags').fill('{"n": {"body": {"type": "number"}}}');
    await shows(page.getByRole('alert')).toBe('Give the schema of a JSON body as "json", not "body"');
  });

  test('takes labels, and says what is wrong with a schema or a value', async () => {
    const page = await openOn('labelFormat');
    await valueOn(page).toEqual({ reason: 'It answers the question, but gives no source.', score: 4 });
    await photograph(page, 'playground-labels');
    await page.getByLabel('JSON Schema').fill('{"properties": {"score": {"type": "number", "maximum": 3}}}');
    await shows(page.locator('.problem code')).toBe('schema_mismatch');
    await page.getByLabel('JSON Schema').fill('{');
    await shows(page.getByRole('alert')).toMatch(/^The schema is not JSON/);
    await page.getByLabel('JSON Schema').fill('');
    await page.getByLabel('Labels').fill('{"points": ["Rating:", "Score:"]}');
    await valueOn(page).toEqual({ points: '4' });
  });
});
