// Records what the built package stores, into a new folder: node test/stored/record.js FOLDER
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lastValueFrom } from 'rxjs';
import { createAgent, habits } from 'stepstream/agents';
import { chatHandler, redisStore } from 'stepstream/server';
import { AGENTS } from '../support/agents.js';
import { connectTo, startRedis } from '../support/redis.js';
import { question, shopModel, shopTools } from '../support/shop.js';
import { calling, payingAgent, POSTS, SPELLINGS, UP_TO_A_PAUSE } from './payments.js';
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

const endOf = ({ agent }) => lastValueFrom(agent.run('Pay'));

const timedOut = {};
for (const [name, reply] of Object.entries(SPELLINGS))
  timedOut[name] = (await endOf(payingAgent([reply, 'It may have gone through']))).messages;
save('timed-out.messages.json', timedOut);

const snapshots = {};
for (const [name, create] of AGENTS)
  snapshots[name] = (await endOf(payingAgent(UP_TO_A_PAUSE, { create }))).snapshot;
const delegating = [calling('clerk', '{"input":"Pay"}')];
snapshots.subAgent = (await endOf(payingAgent(delegating, { clerkReplies: UP_TO_A_PAUSE }))).snapshot;
save('paying.snapshots.json', snapshots);

const learned = habits();
const shop = createAgent({ model: shopModel, tools: shopTools(), prefetch: learned });
for (let n = 0; n < 10; n++) await shop.ask(question(n));
save('habits.json', learned);

const redis = await startRedis();
const client = await connectTo(redis.url);

/** Every key, as `[type, value]`. A stream's value is a list of `[id, fields]`. */
async function contentsOfRedis() {
  const READS = { hash: ['HGETALL'], list: ['LRANGE', '0', '-1'], stream: ['XRANGE', '-', '+'] };
  const contents = {};
  for (const key of await client.keys('*')) {
    const type = await client.type(key);
    const [command, ...range] = READS[type] ?? [];
    if (command) contents[key] = [type, await client.sendCommand([command, key, ...range])];
  }
  return contents;
}

/** The turns of each chat, as the replies of its agent and sub-agent. */
const CHATS = {
  'timed-out': { turns: 1, replies: [SPELLINGS['trailing-comma'], 'It may have gone through'] },
  paused: { turns: 2, replies: [calling('note', '{"input":"first"}'), 'Noted', ...UP_TO_A_PAUSE] },
  'paused-in-sub-agent': { turns: 1, replies: delegating, clerkReplies: UP_TO_A_PAUSE },
};
for (const [protocol, bodyOf] of Object.entries(POSTS)) {
  const chats = {};
  for (const [name, { turns, replies, clerkReplies }] of Object.entries(CHATS)) {
    const { agent } = payingAgent(replies, { clerkReplies });
    const handle = chatHandler({ agent, protocol, owner: () => 'owner', store: redisStore(client) });
    const posts = [];
    for (let turn = 1; turn <= turns; turn++) {
      const body = bodyOf(`m${turn}`, `Message ${turn}`);
      const request = new Request('http://127.0.0.1/', { method: 'POST', body: JSON.stringify(body) });
      posts.push({ body, frames: await (await handle(request)).text() });
    }
    const loaded = await (await handle(new Request('http://127.0.0.1/chat/messages'))).json();
    await handle.close();
    chats[name] = { posts, loaded, redis: await contentsOfRedis() };
    await client.flushAll();
  }
  save(`${protocol}.chats.json`, chats);
}
await client.close();
redis.child.kill();
