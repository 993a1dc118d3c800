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

const lookUp = langChainTool(({ query }) => query, { name: 'lookUp', schema });
expectTypeOf(earlyStart([lookUp]).tools).toEqualTypeOf<(typeof lookUp)[]>();
