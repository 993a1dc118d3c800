import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { serve } from './server.js';

export const KEY = 'hunter2hunter2';
export const TOWERS = 'How many Eiffel Towers would reach the top of Mount Fuji?';
export const AGENTS = ['Tool calls', 'ReAct', 'Plan-and-Execute', 'Reflexion'];
export const PHONE = { viewport: { width: 390, height: 667 } };

function launchChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) =>
    names.map((name) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error('Install Chromium, or set CHROMIUM to its path');
  const args = [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic',
  ];
  return chromium.launch({ executablePath, args });
}

/** Starts the chat example on a free port, with no environment but `env`. */
export async function startChat(env = {}) {
  const args = ['--import', 'tsx', 'examples/chat/server/main.ts'];
  const child = spawn(process.execPath, args, {
    env: { PORT: '0', ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [line] = await once(child.stdout, 'data');
  const exited = once(child, 'exit');
  return {
    url: /http:\S+/.exec(line)[0],
    freeze: () => child.kill('SIGSTOP'),
    thaw: () => child.kill('SIGCONT'),
    stop: () => (child.kill('SIGKILL'), exited),
  };
}

/** The chat on a stand-in provider. With no `handle`, `replies.next` waits for a request, and ends it with any body given. */
export async function startWithProvider(handle, env) {
  const waiting = [];
  const provider = await serve(handle ?? ((response) => void waiting.push(response)));
  const chat = await startChat({
    STEPSTREAM_MODEL: 'real-model',
    STEPSTREAM_BASE_URL: provider.url,
    STEPSTREAM_API_KEY: KEY,
    ...env,
  });
  onTestFinished(chat.stop);
  const next = async (body) => {
    await expect.poll(() => waiting.length).toBeGreaterThan(0);
    return body ? waiting.shift().end(body) : waiting.shift();
  };
  return { provider, chat, replies: { next } };
}

export async function openWithProvider(open, handle, options) {
  const started = await startWithProvider(handle);
  return { ...started, page: await open({ url: started.chat.url, ...options }) };
}

/** Starts Chromium and the scripted chat for one file of tests, and gives a function that opens a page. */
export function usePages() {
  let browser;
  let scripted;
  beforeAll(async () => void ([browser, scripted] = await Promise.all([launchChromium(), startChat()])));
  afterAll(async () => {
    await scripted?.stop();
    await browser?.close();
  });
  /** With `beside`, it is another tab of that page's browser. */
  return async ({ url = scripted.url, before, beside, ...options } = {}) => {
    const context =
      beside?.context() ?? (await browser.newContext({ viewport: { width: 1000, height: 760 }, ...options }));
    const page = await context.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error));
    onTestFinished(async () => {
      await context.close();
      expect(errors).toEqual([]);
    });
    await before?.(page);
    await page.goto(beside?.url() ?? url);
    return page;
  };
}

export async function ask(page, message, agent) {
  if (agent) await page.getByLabel('Agent').selectOption({ label: agent });
  await page.getByLabel('Message').fill(message);
  await page.keyboard.press('Enter');
}

/** Delays the matching requests until they are released. */
export async function holdBack(page, url, options) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(url, (route) => released.then(() => route.continue()).catch(() => {}), options);
  return { release };
}

export const button = (page, name) => page.getByRole('button', { name });
export const finished = (page, turn = 0) => page.locator('article[aria-busy=false]').nth(turn).waitFor();
export const shows = (locator) =>
  expect.poll(() => locator.allTextContents().then((texts) => texts.join('|')));
export const hasFocus = (locator) =>
  expect.poll(() => locator.evaluate((element) => element === document.activeElement)).toBe(true);
export const photograph = (page, name) => page.screenshot({ path: `test-results/${name}.png` });

export const overflows = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll('html, header, .log, .playground')].some(
      (box) => box.scrollWidth > box.clientWidth,
    ),
  );

/** Whether all of an element is within the conversation's box. */
export const isInView = (locator) =>
  locator.evaluate((element) => {
    const [inner, outer] = [element, element.closest('.log')].map((each) => each.getBoundingClientRect());
    return inner.height > 0 && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
  });
