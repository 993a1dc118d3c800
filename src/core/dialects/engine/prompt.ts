import { parseExact, stringifyExact } from '../../json/exact.js';
import { isRecord } from '../../json/values.js';
import { attachmentsOf, callsOf, upgradeMessage } from '../../../protocol/messages.js';
import type { FunctionTool, Message, ModelRequest, NativeCall } from '../../../protocol/model.js';
import type { Family, PastCall } from './family.js';

const EXAMPLE: PastCall = { name: 'tool_name', args: { parameter: 'value' }, json: '{"parameter": "value"}' };

function describeTools(family: Family, tools: readonly FunctionTool[]): string {
  return `# Tools

You can call these tools:
<tools>
${tools.map((tool) => JSON.stringify(tool)).join('\n')}
</tools>

Write a call exactly like this, and then stop. Several calls may follow one another.${family.advice ? ` ${family.advice}` : ''}
${family.writeCalls([EXAMPLE])}`;
}

function toPastCall({ name, arguments: json }: NativeCall): PastCall {
  const args = parseExact(json);
  return isRecord(args)
    ? { name, args, json }
    : { name, args: { input: json }, json: JSON.stringify({ input: json }) };
}

/** A result cannot close its own tag, and so cannot pass for anything else. */
function writeResult(text: string, tag: string): string {
  return `<${tag}>\n${text.replaceAll(`</${tag}`, `<\\/${tag}`)}\n</${tag}>`;
}

/** The request for a server that knows nothing of tools. Results that follow one another share a user's message. */
export function toPrompt(family: Family, { tools = [], ...request }: ModelRequest): ModelRequest {
  const messages: Message[] = [];
  let results: Message | undefined;
  for (const message of request.messages.map(upgradeMessage)) {
    const calls = callsOf(message);
    if (message.role === 'tool') {
      if (!results) messages.push((results = { role: 'user', content: '' }));
      results.content += `${results.content && '\n'}${writeResult(message.content, family.resultTag ?? 'tool_response')}`;
      if (attachmentsOf(message).length)
        results.parts = [...attachmentsOf(results), ...attachmentsOf(message)];
      continue;
    }
    results = undefined;
    const content = calls.length
      ? `${message.content}\n${family.writeCalls(calls.map(toPastCall))}`.trim()
      : undefined;
    messages.push(content === undefined ? message : { role: message.role, content });
  }
  if (!tools.length) return { ...request, messages };
  const system = messages[0]?.role === 'system' ? `${messages.shift()!.content}\n\n` : '';
  return {
    ...request,
    messages: [{ role: 'system', content: system + describeTools(family, tools) }, ...messages],
  };
}

/** A value between XML-like tags: a string as it is, and anything else as JSON. */
export function rawValue(value: unknown): string {
  return typeof value === 'string' ? value : stringifyExact(value);
}
