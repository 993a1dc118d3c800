// One of several servers on one Redis. Each token of its model is its own number and the time when it was written.
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { connectTo } from '../../test/support/redis.js';
import { clock, cpuTime } from '../lib/measure.js';

const [build, url, tokens, pause] = process.argv.slice(2);
const inBuild = createRequire(resolve(build, 'package.json'));
const { interval, map, take } = inBuild('rxjs');
const { createAgent } = await import(inBuild.resolve('stepstream/agents'));
const { toNodeHandler } = await import(inBuild.resolve('stepstream/node'));
const { chatHandler, redisStore } = await import(inBuild.resolve('stepstream/server'));

const model = () =>
  interval(Number(pause)).pipe(
    take(Number(tokens)),
    map((index) => `[${index}@${clock()}]`),
  );
const handle = chatHandler({
  agent: createAgent({ model }),
  owner: (request) => request.headers.get('user'),
  store: redisStore(await connectTo(url)),
  onError: console.error,
});
const server = createServer(toNodeHandler(handle));
server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }, () => process.send(server.address().port));
process.on('message', () => process.send(cpuTime()));
