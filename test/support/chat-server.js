// A server of its own, for a test to kill. Its model starts to answer and never ends.
import { createServer } from 'node:http';
import { concat, NEVER, of } from 'rxjs';
import { createAgent } from 'stepstream/agents';
import { toNodeHandler } from 'stepstream/node';
import { chatHandler, redisStore } from 'stepstream/server';
import { connectTo } from './redis.js';

const handle = chatHandler({
  agent: createAgent({ model: () => concat(of('Half'), NEVER) }),
  owner: () => 'ann',
  protocol: 'stepstream',
  store: redisStore(await connectTo(process.argv[2])),
  limits: { lease: 2000 },
});
const server = createServer(toNodeHandler(handle)).listen(0, '127.0.0.1', () =>
  process.send(server.address().port),
);
