// Answers one message with a side effect, and kills itself at the point whose number it is given.
import { appendFileSync } from 'node:fs';
import pg from 'pg';

import { createAgent } from 'stepstream/agents';
import { chatHandler, postgresHistory, redisStore } from 'stepstream/server';
import { scriptedModel } from 'stepstream/testing';
import { connectTo } from './redis.js';

const { url, postgres, chatId, diary, dieAt, limits } = JSON.parse(process.argv[2]);
let points = 0;
function reach(point) {
  appendFileSync(diary, `${point}\n`);
  if (++points === dieAt) process.kill(process.pid, 'SIGKILL');
}

const store = redisStore(await connectTo(url));
const history = postgres ? postgresHistory(new pg.Pool(postgres)) : store.history(60_000);
async function append(...values) {
  reach('writing');
  const isAdded = await history.append(...values);
  reach('written');
  return isAdded;
}
function charge() {
  reach('charging');
  reach('charged');
  return 'Receipt 77';
}
const script = scriptedModel([{ toolCalls: [{ name: 'charge', arguments: '{}' }] }, 'Done']);
function model(request) {
  reach('asking');
  return script(request);
}

const handle = chatHandler({
  agent: createAgent({ model, tools: { charge } }),
  owner: () => 'ann',
  protocol: 'stepstream',
  store,
  history: { ...history, append },
  limits,
});
const body = JSON.stringify({ chatId, messages: [{ id: 'm', role: 'user', content: 'Charge me' }] });
await (await handle(new Request('http://chat.test/api', { method: 'POST', body }))).text();
process.exit(0);
