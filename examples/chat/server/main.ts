import { serve } from '@hono/node-server';
import { chooseModel } from '#demo';
import { createApp } from './app.js';

const {
  STEPSTREAM_PROVIDER: provider,
  STEPSTREAM_MODEL: name,
  STEPSTREAM_BASE_URL: baseUrl,
  HOST,
  PORT,
} = process.env;
const hostname = HOST || '127.0.0.1';
const label = name || 'Scripted model';
const app = await createApp({
  model: chooseModel({ provider, model: name, baseUrl }),
  label,
  isLoopback: ['127.0.0.1', 'localhost', '::1'].includes(hostname),
});

serve({ fetch: app.fetch, hostname, port: Number(PORT || 3000) }, ({ port }) => {
  console.log(`${label}: chat at http://${hostname.includes(':') ? `[${hostname}]` : hostname}:${port}`);
}).on('error', ({ message }: Error) => {
  console.error(`${message}. Set HOST or PORT.`);
  process.exitCode = 1;
});
