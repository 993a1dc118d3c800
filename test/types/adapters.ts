// Checked by `npm run typecheck`, and never run.
import type { Client as Client2 } from '@modelcontextprotocol/client';
import type { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import * as ai6 from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import * as ai7 from 'ai7';
import { MockLanguageModelV4 } from 'ai7/test';
import { fromAISDKTools, mcpTools, toolCallMiddleware } from 'stepstream/adapters';
import { hermes } from 'stepstream/dialects';
import { z } from 'zod';

declare const clients: [Client1, Client2];
await mcpTools(clients[0]);
await mcpTools(clients[1]);

ai6.wrapLanguageModel({ model: new MockLanguageModelV3(), middleware: toolCallMiddleware(hermes()) });
ai7.wrapLanguageModel({ model: new MockLanguageModelV4(), middleware: toolCallMiddleware(hermes()) });

const tools = { pay: ai7.tool({ inputSchema: z.object({ sum: z.number() }), execute: () => 'paid' }) };
declare const toolApproval: ai7.ToolApprovalConfiguration<typeof tools, { user: string }>;
fromAISDKTools(tools, {}, { toolApproval });
fromAISDKTools(
  tools,
  {},
  { toolApproval: { pay: ({ sum }: { sum: number }) => (sum > 9 ? 'denied' : undefined) } },
);
// @ts-expect-error It is no status.
fromAISDKTools(tools, {}, { toolApproval: { pay: 'ask' } });
