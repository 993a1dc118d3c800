import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratchFolder } from './folders.js';

const { default: program, compatibilityDate } = createRequire(import.meta.url)('workerd');

/** Serves a worker on loopback for one test. Whatever it fetches goes to the loopback server at `outbound`. */
export async function serveWorker(code, outbound, variables) {
  const folder = scratchFolder();
  const bindings = Object.entries(variables).map(([name, text]) => `(name = "${name}", text = "${text}")`);
  const config = `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
  services = [
    (name = "internet", external = (address = "${new URL(outbound).host}", http = ())),
    (name = "main", worker = (
      modules = [(name = "worker.js", esModule = embed "worker.js")],
      compatibilityDate = "${compatibilityDate}",
      bindings = [${bindings.join(', ')}, (name = "chats", durableObjectNamespace = "Chats")],
      durableObjectNamespaces = [(className = "Chats", uniqueKey = "chats")],
      durableObjectStorage = (inMemory = void),
    )),
  ],
);`;
  writeFileSync(join(folder, 'worker.js'), code);
  writeFileSync(join(folder, 'config.capnp'), config);
  const child = spawn(program, ['serve', 'config.capnp', '--control-fd=3'], {
    cwd: folder,
    stdio: ['ignore', 'inherit', 'inherit', 'pipe'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = once(child, 'exit').then(() => Promise.reject(new Error('workerd has ended')));
  const [listening] = await Promise.race([once(child.stdio[3], 'data'), ended]);
  return `http://127.0.0.1:${JSON.parse(listening).port}`;
}
