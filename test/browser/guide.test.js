import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { scriptedServer } from 'stepstream/testing';
import { expect, onTestFinished, test } from 'vitest';
import { ask, button, holdBack, shows, usePages } from '../support/browser.js';
import { calling } from '../support/calls.js';
import { scratchFolder } from '../support/folders.js';

const open = usePages();

/** Writes the guide's files into an empty folder, compiles them, and starts the server. `edit` may change the text first. */
async function followGuide(env, edit = (text) => text) {
  const folder = scratchFolder();
  for (const name of ['public', 'node_modules']) mkdirSync(join(folder, name));
  for (const name of ['@types', 'express', 'pg', 'redis', 'rxjs', 'zod'])
    symlinkSync(resolve('node_modules', name), join(folder, 'node_modules', name));
  symlinkSync(resolve('.'), join(folder, 'node_modules/stepstream'));
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  const guide = edit(readFileSync('docs/guide.md', 'utf8'));
  for (const [, name, code] of guide.matchAll(/```\w+ (\S+)\n([^]*?)```/g))
    writeFileSync(join(folder, name), code);
  const { stdout, status } = spawnSync(resolve('node_modules/.bin/tsc'), ['--strict'], {
    cwd: folder,
    encoding: 'utf8',
  });
  expect([stdout, status]).toEqual(['', 0]);
  await build({
    absWorkingDir: folder,
    entryPoints: ['page.ts'],
    bundle: true,
    format: 'esm',
    outdir: 'public',
  });
  const server = spawn(process.execPath, ['dist/server.js'], {
    cwd: folder,
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void server.kill('SIGKILL'));
  return String(await once(server.stdout, 'data')).trim();
}

test("the guide's chat compiles under strict, looks up an order, and cancels it after a reload and a double click on Approve", async () => {
  const model = await scriptedServer([
    calling('list_orders'),
    calling(['cancel_order', '{"id":"A1"}']),
    'It is cancelled.',
  ]);
  onTestFinished(() => model.close());
  const url = await followGuide({ MODEL: 'stand-in', BASE_URL: model.url, PASSWORD: 'secret', PORT: '0' });
  expect((await fetch(`${url}/api/chat/main/messages`)).status).toBe(401);

  const page = await open({ url, httpCredentials: { username: 'demo', password: 'secret' } });
  await page.waitForLoadState('networkidle');
  await ask(page, 'Cancel my order');
  await button(page, 'Approve').waitFor();
  await page.reload();
  const posts = [];
  page.on('request', (request) => request.method() === 'POST' && posts.push(request));
  const decision = await holdBack(page, '**/api/chat');
  await button(page, 'Approve').dblclick();
  decision.release();
  const whole = 'list_orders {}: done|cancel_order {"id":"A1"}: done|It is cancelled.';
  await shows(page.locator('p')).toBe(whole);
  expect(posts).toHaveLength(1);
  await page.reload();
  await shows(page.locator('p')).toBe(whole);
  expect(model.requests[2].messages.at(-1).content).toContain('"status":"cancelled"');
});

test("the guide's page shows which call a sub-agent asks to make", async () => {
  const model = await scriptedServer([
    calling(['clerk', '{"input":"Cancel it"}']),
    calling(['cancel_order', "{id: 'A1'}"]),
    'Done.',
    'It is cancelled.',
  ]);
  onTestFinished(() => model.close());
  const clerk = `agentTool(
    createAgent({ model: openaiChat({ model: MODEL, baseUrl: BASE_URL }), tools: [cancelOrder] }),
    { name: 'clerk', description: 'Cancels orders.' },
  )`;
  const url = await followGuide(
    { MODEL: 'stand-in', BASE_URL: model.url, PASSWORD: 'secret', PORT: '0' },
    (text) =>
      text.replace('{ createAgent }', '{ agentTool, createAgent }').replace('cancelOrder]', `${clerk}]`),
  );
  const page = await open({ url, httpCredentials: { username: 'demo', password: 'secret' } });
  await page.waitForLoadState('networkidle');
  await ask(page, 'Cancel my order');
  const question = /^Allow cancel_order \{"id": ?"A1"\}\?$/;
  await shows(page.locator('h4')).toMatch(question);
  await page.reload();
  await shows(page.locator('h4')).toMatch(question);
  await button(page, 'Approve').click();
  await shows(page.locator('p')).toMatch(/^clerk .*: done\| {2}cancel_order .*: done\|It is cancelled\.$/);
});
