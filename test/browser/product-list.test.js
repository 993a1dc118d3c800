import { once } from 'node:events';
import { build } from 'esbuild';
import express from 'express';
import { Subject } from 'rxjs';
import { createAgent } from 'stepstream/agents';
import { toNodeHandler } from 'stepstream/node';
import { chatHandler } from 'stepstream/server';
import { expect, onTestFinished, test } from 'vitest';
import { format } from '../../examples/recipes/product-list.tsx';
import { button, shows, usePages } from '../support/browser.js';

const open = usePages();
const MAIN = `
import { createElement, StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { Shop } from './examples/recipes/product-list.tsx';
createRoot(document.querySelector('div')).render(createElement(StrictMode, null, createElement(Shop)));`;

async function serveShop(model) {
  const { outputFiles } = await build({
    stdin: { contents: MAIN, resolveDir: '.' },
    bundle: true,
    write: false,
  });
  const handle = chatHandler({ agent: createAgent({ model, output: format }), owner: () => 'shopper' });
  const server = express()
    .use('/api/chat', toNodeHandler(handle))
    .get('/main.js', (_request, response) => response.type('js').send(outputFiles[0].text))
    .get('/', (_request, response) => response.send('<div></div><script src="/main.js"></script>'))
    .listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

test("the React recipe fills its list from useChat's text, also after an answer that was asked for again", async () => {
  const replies = [];
  const model = () => replies[replies.push(new Subject()) - 1];
  const write = (text) => replies.at(-1).next({ type: 'text', text });
  const page = await open({ url: await serveShop(model) });
  await button(page, 'Suggest gifts').click();
  await expect.poll(() => replies.length).toBe(1);

  write('{"products":[{"name":"Rug"}]}');
  await shows(page.locator('li')).toBe('Rug ');
  replies[0].complete();
  await expect.poll(() => replies.length).toBe(2);

  write('{"products":[{"name":"Tea","price":3},{"name":"Mu');
  await shows(page.locator('li')).toBe('Tea 3|Mu ');
  write('g","price":12}]}');
  replies[1].complete();
  await shows(page.locator('ul[aria-busy=false] li')).toBe('Tea 3|Mug 12');
});
