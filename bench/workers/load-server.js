// Streams the frames that its parent sends to every client, at a set pace.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout } from 'node:timers/promises';

const [{ frames, streams, pause }] = await once(process, 'message');
const responses = [];

async function play() {
  for (const frame of frames) {
    const next = setTimeout(pause);
    for (const response of responses) response.write(frame);
    await next;
  }
  for (const response of responses) response.end();
}

// No stream starts before all are open, so all are concurrent.
const server = createServer((_request, response) => {
  response.flushHeaders();
  if (responses.push(response) === streams) void play();
});
server.listen({ port: 0, host: '127.0.0.1', backlog: streams }, () => process.send(server.address().port));
