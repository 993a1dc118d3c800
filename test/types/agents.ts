// Checked by `npm run typecheck`, and never run.
import { createClient } from 'redis';
import { filter, lastValueFrom } from 'rxjs';
import { defineTool, type Model, type ToolCallWith } from 'stepstream';
import { agentTool, createAgent } from 'stepstream/agents';
import { chatHandler, redisStore, type UIToolsOf } from 'stepstream/server';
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

// @ts-expect-error The agent needs a context.
chatHandler({ agent, owner: () => 'a' });
// @ts-expect-error It is the wrong one.
chatHandler({ agent, owner: () => 'a', context: () => ({ team: 'a' }) });
// @ts-expect-error It lacks the user.
chatHandler({ agent, owner: () => 'a', context: () => ({}) });
chatHandler({ agent: createAgent({ model }), owner: () => 'a' });
chatHandler({
  agent: createAgent({ model }),
  owner: () => 'a',
  context: () => ({ team: 'a' }),
  onFinish: ({ context }) => expectTypeOf(context).toEqualTypeOf<{ team: string }>(),
});

const counter = createAgent({ model, output: z.object({ n: z.number() }) });
chatHandler({ agent: counter, owner: () => 'a' });

const end = await lastValueFrom(counter.run('Hi').pipe(filter((event) => event.type === 'runEnd')));
expectTypeOf(end.answer).toEqualTypeOf<string | null>();
expectTypeOf(end.output).toEqualTypeOf<{ n: number } | undefined>();
if (end.outcome === 'answered') {
  expectTypeOf(end.answer).toEqualTypeOf<string>();
  expectTypeOf(end.output).toEqualTypeOf<{ n: number }>();
  expectTypeOf(end.snapshot).toEqualTypeOf<undefined>();
} else if (end.outcome === 'paused') {
  counter.resume(end.snapshot, Object.fromEntries(end.pending.map(({ id }) => [id, true])));
} else {
  expectTypeOf(end.answer).toEqualTypeOf<null>();
  expectTypeOf(end.pending).toEqualTypeOf<undefined>();
}

const subagents = {
  count: agentTool(counter, {
    name: 'count',
    description: '',
    schema: z.object({ what: z.string() }),
    sensitive: ({ what }) => what.startsWith('$'),
    toModel: (result) => expectTypeOf(result).toEqualTypeOf<{ n: number }>(),
  }),
  clerk: agentTool(agent, { name: 'clerk', description: '' }),
};
expectTypeOf<UIToolsOf<typeof subagents>['count']['input']>().toEqualTypeOf<{ what: string }>();
expectTypeOf<UIToolsOf<typeof subagents>['count']['output']>().toEqualTypeOf<{ n: number }>();
expectTypeOf<UIToolsOf<typeof subagents>['clerk']['output']>().toEqualTypeOf<string>();
createAgent<Shop>({ model, tools: subagents });
// @ts-expect-error The clerk needs another context.
createAgent<{ team: string }>({ model, tools: subagents });

defineTool({
  name: 'write',
  description: '',
  schema: z.object({ path: z.string(), lines: z.array(z.string()), mode: z.number().default(0o644) }),
  async prepare({ args, field }) {
    expectTypeOf(await field('path')).toEqualTypeOf<string>();
    expectTypeOf(await field('mode')).toEqualTypeOf<number | undefined>();
    // @ts-expect-error The schema has no such field.
    await field('pth');
    for await (const soFar of args) expectTypeOf(soFar.lines).toEqualTypeOf<string[] | undefined>();
  },
  execute: () => 'Written',
});
