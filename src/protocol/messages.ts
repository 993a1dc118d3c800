import { invalid } from '../common/errors.js';
import type { ImagePart, Message, MessagePart, NativeCall } from './model.js';

export function callsOf({ role, toolCall, toolCalls }: Message): NativeCall[] {
  if (role === 'tool') return [];
  if (!toolCall) return [...(toolCalls ?? [])];
  // A wrapper that knows only `toolCall` may have changed it.
  return [toolCall, ...(toolCalls ?? []).slice(1)];
}

export function withCalls(message: Message, calls: NativeCall[]): Message {
  return {
    ...message,
    ...(calls.length > 0 && { toolCall: calls[0] }),
    ...(calls.length > 1 && { toolCalls: calls }),
  };
}

function textOfParts(parts: readonly MessagePart[]): string {
  return parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
}

/** The parts with `text` in the place of their own, unless that is what they hold already. */
export function withText(parts: MessagePart[], text: string): MessagePart[] {
  if (textOfParts(parts) === text) return parts;
  const firstText = parts.findIndex(({ type }) => type === 'text');
  const at = firstText < 0 ? parts.findIndex(({ type }) => type !== 'opaque') : firstText;
  const others = parts.filter(({ type }) => type !== 'text');
  return text ? others.toSpliced(at < 0 ? others.length : at, 0, { type: 'text', text }) : others;
}

export function imagesOf({ parts = [] }: Message): ImagePart[] {
  return parts.filter((part) => part.type === 'image');
}

/** Refuses what is not a list of `Message`s, which a client would send on as empty turns. */
export function checkMessages(messages: readonly Message[], name: string): void {
  if (!Array.isArray(messages)) throw invalid(`${name} must be an array of messages`);
  for (const [index, message] of (messages as Partial<Message>[]).entries()) {
    if (typeof message?.role === 'string' && message.content !== undefined) continue;
    const advice = message?.parts
      ? ". Convert useChat's messages with fromUIMessages, from stepstream/adapters"
      : '';
    throw invalid(`${name}[${index}] needs a role and a content${advice}`);
  }
}
