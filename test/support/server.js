import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { scriptedServer } from 'stepstream/testing';
import { onTestFinished } from 'vitest';

/** A loopback server for one test. `handle` gets the response, the request's number from 0, and the request. */
export async function serve(handle) {
  const requests = [];
  const sockets = new Set();
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const record = {
        url: request.url,
        headers: request.headers,
        body: body && JSON.parse(body),
        isClosed: false,
      };
      response.on('close', () => (record.isClosed = true));
      return handle(response, requests.push(record) - 1, record);
    });
  });
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests, sockets };
}

export async function serveScript(script, options) {
  const server = await scriptedServer(script, options);
  onTestFinished(() => server.close());
  return server;
}
