import { callsOf } from '../../protocol/messages.js';
import type { ImagePart, Message } from '../../protocol/model.js';
import type { AgentOptions } from '../options.js';
import { wordingOf } from './feedback.js';
import { labelNames } from './prompts.js';
import type { CallResult, Round, RoundCall } from './state.js';

/** A step in labels, as parsed, so with nothing that the model invented after its actions. */
export function writtenStep(
  thought: string,
  text: string,
  calls: RoundCall[],
  options: AgentOptions,
): string {
  const label = labelNames(options.labels);
  const lines = calls.flatMap(({ action, input }) => [
    `${label.ACTION}: ${action}`,
    input !== null && `${label.INPUT}: ${input}`,
  ]);
  return [thought ? `${label.THOUGHT}: ${thought}` : text, ...lines].filter(Boolean).join('\n');
}

function withImages(message: Message, images: ImagePart[] = []): Message {
  return images.length
    ? { ...message, parts: [{ type: 'text', text: message.content }, ...images] }
    : message;
}

/** A round as the model is shown it: the reply, then one result for each call, in call order. */
export function roundMessages({ reply, calls, note }: Round, options: AgentOptions): Message[] {
  const { empty, unknownResult } = wordingOf(options);
  const results = calls.map(
    ({ result }): CallResult => result ?? { text: unknownResult, error: 'toolFailed' },
  );
  if (reply.toolCalls) {
    const answers = results.map(({ text, error, images }, index) =>
      withImages(
        { role: 'tool', content: text, toolCall: calls[index]!.native, ...(error && { isError: true }) },
        images,
      ),
    );
    return [reply, ...answers, ...(note ? [{ role: 'user', content: note }] : [])];
  }
  const { OBSERVATION } = labelNames(options.labels);
  const content = [...results.map(({ text }) => `${OBSERVATION}: ${text}`), ...(note ? [note] : [])].join(
    '\n',
  );
  const images = results.flatMap((result) => result.images ?? []);
  // Some providers refuse an empty message.
  return [{ ...reply, content: reply.content || empty }, withImages({ role: 'user', content }, images)];
}

/** A loop's messages as lines of text, native calls included. */
export function describeMessages(messages: Message[], options: AgentOptions): string[] {
  return messages.map((message) => {
    const { role, content } = message;
    if (role === 'tool') return `${labelNames(options.labels).OBSERVATION}: ${content}`;
    const calls = callsOf(message).map(({ name, arguments: input }) => ({ action: name, input }));
    return calls.length ? writtenStep(content, '', calls, options) : content;
  });
}
