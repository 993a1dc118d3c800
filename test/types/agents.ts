// Checked by `npm run typecheck`, and never run.
import { createClient } from 'redis';
import { defineTool, type Model, type ToolCallWith } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { chatHandler, redisStore } from 'stepstream/server';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';

declare const model: Model;
interface Shop {
  user: string;
}

const orders = defineTool({
  name: 'orders',
  description: '',
  execute: (_text, { context }: ToolCallWith<Shop>) => context.user,
});
const agent = createAgent<Shop>({
  model,
  tools: [orders],
  guards: { confirm: ({ context }) => expectTypeOf(context).toEqualTypeOf<Shop>() },
});
agent.run('Hi', { context: { user: 'a' } });
// @ts-expect-error The tools need a context.
agent.run('Hi');
// @ts-expect-error It is the wrong one.
agent.run('Hi', { context: { user: 1 } });
// @ts-expect-error The tool needs another.
createAgent<{ team: string }>({ model, tools: [orders] });

expectTypeOf(createAgent({ model, output: z.object({ n: z.number() }) }).ask('Hi')).toEqualTypeOf<
  Promise<{ n: number }>
>();
expectTypeOf(createAgent({ model }).ask('Hi')).toEqualTypeOf<Promise<string>>();

chatHandler({
  agent,
  owner: () => 'a',
  store: redisStore(createClient()),
  context: (_request, { owner }) => ({ user: owner }),
  onFinish: ({ context }) => expectTypeOf(context).toEqualTypeOf<Shop>(),
});

defineTool({
  name: 'shell',
  description: '',
  prepare: async () => ({ run: (command: string) => command.length }),
  execute: (command, { prepared }) => prepared?.run(command) satisfies number | undefined,
});
