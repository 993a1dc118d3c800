// One of several servers on one Redis. Each token of its model is its own number and the time when it was written.
import { createServer } from 'node:http';
import { interval, map, take } from 'rxjs';
import { createAgent } from 'stepstream/agents';
import { toNodeHandler } from 'stepstream/node';
import { chatHandler, redisStore } from 'stepstream/server';
import { connectTo } from '../../test/support/redis.js';
import { clock } from '../lib/measure.js';

const [url, tokens, pause] = process.argv.slice(2);
const model = () =>
  interval(Number(pause)).pipe(
    take(Number(tokens)),
    map((index) => `[${index}@${clock()}]`),
  );
const handle = chatHandler({
  agent: createAgent({ model }),
  owner: () => 'bench',
  store: redisStore(await connectTo(url)),
  limits: { runsPerOwner: 1000 },
  onError: console.error,
});
const server = createServer(toNodeHandler(handle));
server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }, () => process.send(server.address().port));
