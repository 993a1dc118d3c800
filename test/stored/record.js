// Records what the built package stores, into a new folder: node test/stored/record.js FOLDER
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lastValueFrom } from 'rxjs';
import { chatHandler, redisStore } from 'stepstream/server';
import { connectTo, startRedis } from '../support/redis.js';
import { agentFor, SCENARIOS } from './scenarios.js';

const folder = process.argv[2];
mkdirSync(folder, { recursive: true });
const save = (name, value) => writeFileSync(join(folder, name), `${JSON.stringify(value)}\n`, { flag: 'wx' });

for (const [name, scenario] of Object.entries(SCENARIOS)) {
  const {
    input = [{ role: 'user', content: 'Buy it' }],
    replies,
    answer = 'Bought',
    decision = true,
  } = scenario;
  const before = agentFor(scenario, replies);
  const paused = await lastValueFrom(before.agent.run(input));
  const decisions = Object.fromEntries(paused.pending.map(({ id }) => [id, decision]));
  const after = agentFor(scenario, [answer]);
  const resumed = await lastValueFrom(after.agent.resume(paused.snapshot, decisions));

  const messages = [...input, ...paused.messages, ...resumed.messages, { role: 'user', content: 'Thanks' }];
  const next = agentFor(scenario, [answer]);
  await next.agent.ask(messages);
  save(`${name}.json`, {
    pause: { snapshot: paused.snapshot, decisions, ran: after.ran, asked: after.asked[0] },
    saved: { messages, asked: next.asked[0] },
  });
}

const text = 'Buy it';
const POSTS = {
  stepstream: { chatId: 'chat', messages: [{ role: 'user', content: text }] },
  'ai-sdk': { id: 'chat', messages: [{ id: 'm1', role: 'user', parts: [{ type: 'text', text }] }] },
  'ag-ui': { threadId: 'chat', runId: 'r1', messages: [{ id: 'm1', role: 'user', content: text }] },
};
const redis = await startRedis();
const client = await connectTo(redis.url);
for (const [protocol, body] of Object.entries(POSTS)) {
  const { agent } = agentFor(SCENARIOS.anthropic, SCENARIOS.anthropic.replies);
  const handle = chatHandler({ agent, protocol, owner: () => 'owner', store: redisStore(client) });
  const response = await handle(
    new Request('http://127.0.0.1/', { method: 'POST', body: JSON.stringify(body) }),
  );
  const frames = await response.text();
  const [key] = await client.keys('*:pause');
  save(`${protocol}.redis.json`, { body, frames, key, hash: await client.hGetAll(key) });
  await client.flushAll();
}
await client.close();
redis.child.kill();
