import { serve } from '@hono/node-server';
import { createApp } from './app.js';
import { backendFrom } from './backend.js';

const hostname = process.env['HOST'] || '127.0.0.1';
const backend = backendFrom(process.env);
const app = await createApp(backend, { isLoopback: ['127.0.0.1', 'localhost', '::1'].includes(hostname) });

serve({ fetch: app.fetch, hostname, port: Number(process.env['PORT'] || 3000) }, ({ port }) => {
  console.log(
    `Chat with ${backend.label} at http://${hostname.includes(':') ? `[${hostname}]` : hostname}:${port}`,
  );
}).on('error', ({ message }: Error) => {
  console.error(`${message}. Set HOST or PORT.`);
  process.exitCode = 1;
});
