// Checked by `npm run typecheck`, and never run.
import { createOpenAI } from '@ai-sdk/openai';
import { tool as langChainTool } from '@langchain/core/tools';
import { streamText, tool } from 'ai';
import { earlyStart } from 'stepstream/adapters';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';

const schema = z.object({ query: z.string() });

const early = earlyStart({ search: tool({ inputSchema: schema, execute: ({ query }) => query.length }) });
const model = createOpenAI({ fetch: early.fetch })('m');
const [result] = await streamText({ model, tools: early.tools, prompt: '' }).staticToolResults;
expectTypeOf(result!.output).toEqualTypeOf<number>();

const plain = earlyStart({
  search: { inputSchema: schema, execute: async ({ query }: { query: string }) => query },
});
const { inputSchema, execute } = plain.tools.search;
langChainTool(execute, { name: 'search', schema: inputSchema });
expectTypeOf(execute({ query: 'otters' }, { toolCallId: 'call_1' })).resolves.toBeString();

const lookUp = langChainTool(({ query }) => query, { name: 'lookUp', schema });
expectTypeOf(earlyStart([lookUp]).tools).toEqualTypeOf<(typeof lookUp)[]>();
