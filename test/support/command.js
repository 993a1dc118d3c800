import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const MAIN = fileURLToPath(new URL('../../dist/node/cli/main.js', import.meta.url));

/** Starts the built command with no environment but `env`, so that no real key or provider reaches it. */
export function start(args, env = {}) {
  const child = spawn(process.execPath, [MAIN, ...args], { env });
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output))
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin.on('error', () => {});
  return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

export function stepstream(args, input = '', env) {
  const { child, ended } = start(args, env);
  child.stdin.end(input);
  return ended;
}
