import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { scriptedServer } from 'stepstream/testing';
import { expect, onTestFinished, test } from 'vitest';
import { ask, button, shows, usePages } from '../support/browser.js';
import { calling } from '../support/calls.js';
import { scratchFolder } from '../support/folders.js';

const open = usePages();

/** Writes the guide's files into an empty folder, and starts its server. */
async function followGuide(env) {
  const folder = scratchFolder();
  for (const name of ['public', 'node_modules']) mkdirSync(join(folder, name));
  for (const name of ['express', 'pg', 'redis', 'zod'])
    symlinkSync(resolve('node_modules', name), join(folder, 'node_modules', name));
  symlinkSync(resolve('.'), join(folder, 'node_modules/stepstream'));
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  for (const [, name, code] of readFileSync('docs/guide.md', 'utf8').matchAll(/```\w+ (\S+)\n([^]*?)```/g))
    writeFileSync(join(folder, name), code);
  await build({
    absWorkingDir: folder,
    entryPoints: ['page.js'],
    bundle: true,
    format: 'esm',
    outdir: 'public',
  });
  const server = spawn(process.execPath, ['server.js'], {
    cwd: folder,
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void server.kill('SIGKILL'));
  return String(await once(server.stdout, 'data')).trim();
}

test("the guide's chat looks up an order, and cancels it after an approval and a reload", async () => {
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
  await button(page, 'Approve').click();
  const whole = 'list_orders {}: done|cancel_order {"id":"A1"}: done|It is cancelled.';
  await shows(page.locator('p')).toBe(whole);
  await page.reload();
  await shows(page.locator('p')).toBe(whole);
  expect(model.requests[2].messages.at(-1).content).toContain('"status":"cancelled"');
});
