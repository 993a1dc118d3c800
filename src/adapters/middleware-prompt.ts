import type { JsonSchema } from '../core/json/schema.js';
import type { DialectGrammar } from '../core/sink.js';
import { withCalls } from '../protocol/messages.js';
import type { FunctionTool, Message } from '../protocol/model.js';
import { argumentsText } from '../stream/providers/reply/streamed-call.js';
import { type SdkOutput, splitSdkOutput } from './sdk-output.js';

interface SdkPart {
  type: string;
  text?: string;
  toolCallId?: string;
  toolName?: string;
  input?: unknown;
  output?: SdkOutput;
}

interface SdkMessage {
  role: string;
  content: string | SdkPart[];
}

/** The part of the AI SDK's call options that is used. */
export interface CallOptions {
  prompt: object[];
  tools?: { type: string; name: string; description?: string; inputSchema?: object }[];
  toolChoice?: { type: string; toolName?: string };
}

/** The tools that the model may call, under the tool choice. */
export function offeredTools({ tools = [], toolChoice }: CallOptions): FunctionTool[] {
  return tools
    .filter(
      ({ type, name }) =>
        type === 'function' && toolChoice?.type !== 'none' && (toolChoice?.toolName ?? name) === name,
    )
    .map(({ name, description = '', inputSchema = {} }) => ({
      type: 'function',
      function: { name, description, parameters: inputSchema as JsonSchema },
    }));
}

function toolChoiceInstruction({ toolChoice }: CallOptions): string {
  if (toolChoice?.type === 'tool') return `\n\nYou must call ${toolChoice.toolName} now.`;
  return toolChoice?.type === 'required' ? '\n\nYou must call at least one tool now.' : '';
}

/** One message with its calls or results as text. Its other parts stay, and the results' files follow the text. */
function rewrite(dialect: DialectGrammar, message: SdkMessage): SdkMessage[] {
  const { role, content: parts } = message;
  if (typeof parts === 'string' || !parts.some(({ type }) => type.startsWith('tool-'))) return [message];
  const calls = parts
    .filter(({ type }) => type === 'tool-call')
    .map(({ toolCallId = '', toolName = '', input }) => ({
      id: toolCallId,
      name: toolName,
      arguments: argumentsText(input),
    }));
  const outputs = parts.flatMap(({ output }) => (output ? splitSdkOutput(output) : []));
  const results = outputs.map(({ text }) => ({ role: 'tool', content: text }));
  const said = calls.length ? [withCalls({ role, content: '' }, calls)] : [];
  const kept = role === 'assistant' ? parts.filter(({ type }) => !type.startsWith('tool-')) : [];
  const rewritten = dialect.toPrompt({ messages: [...said, ...results] }).messages.map((written) => ({
    role: written.role,
    content: [...(written.role === role ? kept : []), { type: 'text', text: written.content }],
  }));
  rewritten.at(-1)?.content.push(...outputs.flatMap(({ files }) => files));
  return rewritten;
}

/** The prompt for a model that knows nothing of tools. */
export function promptFor(dialect: DialectGrammar, options: CallOptions): object[] {
  const tools = offeredTools(options);
  const prompt = (options.prompt as SdkMessage[]).flatMap((message) => rewrite(dialect, message));
  if (!tools.length) return prompt;
  const own = prompt[0]?.role === 'system' ? [prompt.shift() as Message] : [];
  const [system] = dialect.toPrompt({ messages: own, tools }).messages;
  return [
    { ...own[0], role: 'system', content: system!.content + toolChoiceInstruction(options) },
    ...prompt,
  ];
}
