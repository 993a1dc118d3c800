import { attachmentsOf, callsOf, withAttachments } from '../../protocol/messages.js';
import type { Message, NativeCall } from '../../protocol/model.js';
import type { ParseOptions } from '../../protocol/step.js';
import { labelNames } from './prompts.js';

/** A step in labels, as parsed, so with nothing that the model invented after its actions. */
export function writtenStep(thought: string, calls: readonly NativeCall[], { labels }: ParseOptions): string {
  const label = labelNames(labels);
  const lines = calls.flatMap(({ name, arguments: input }) => [
    `${label.ACTION}: ${name}`,
    input && `${label.INPUT}: ${input}`,
  ]);
  return [thought && `${label.THOUGHT}: ${thought}`, ...lines].filter(Boolean).join('\n');
}

/** The messages, with the calls of those that `isWritten` picks in labels, and their results as one user's message. */
export function inLabels(
  messages: readonly Message[],
  options: ParseOptions,
  isWritten: (reply: Message) => boolean,
): Message[] {
  const { OBSERVATION } = labelNames(options.labels);
  const written: Message[] = [];
  let isOpen = false;
  for (const message of messages) {
    const { role, content, toolCalls } = message;
    if (role !== 'tool') isOpen = toolCalls !== undefined && isWritten(message);
    if (!isOpen) written.push(message);
    else if (role !== 'tool') written.push({ role, content: writtenStep(content, toolCalls!, options) });
    else {
      const earlier = written.at(-1)!.role === 'user' ? [written.pop()!] : [];
      const text = [...earlier.map((results) => results.content), `${OBSERVATION}: ${content}`].join('\n');
      written.push(
        withAttachments({ role: 'user', content: text }, [...earlier, message].flatMap(attachmentsOf)),
      );
    }
  }
  return written;
}

/** Messages as lines of text, calls included. */
export function describeMessages(
  messages: readonly Message[],
  options: ParseOptions,
  withRoles = false,
): string[] {
  return messages.map((message) => {
    const { role, content } = message;
    if (role === 'tool') return `${labelNames(options.labels).OBSERVATION}: ${content}`;
    if (message.toolCalls) return writtenStep(content, callsOf(message), options);
    return withRoles ? `${role}: ${content}` : content;
  });
}
