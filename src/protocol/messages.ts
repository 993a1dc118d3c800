import { invalid } from '../common/errors.js';
import type { FilePart, ImagePart, Message, MessagePart, NativeCall } from './model.js';

/** How 0.1.0 wrote the ids that it made up. */
const LOCAL_ID = /^call_\d+_(extra_)?\d+$/;

function upgradeCall(call: NativeCall): NativeCall {
  return !call.localId && LOCAL_ID.test(call.id) ? { ...call, localId: true } : call;
}

/** A message as 0.1.0 stored it, in today's shape. It is the same object if nothing had to change. */
export function upgradeMessage(message: Message): Message {
  if (!message.toolCall) return message;
  const { toolCall, ...rest } = message;
  if (message.role !== 'tool')
    return { ...rest, toolCalls: [toolCall, ...callsOf(message).slice(1)].map(upgradeCall) };
  const answered = upgradeCall(toolCall);
  return answered === toolCall ? message : { ...rest, toolCall: answered };
}

export function callsOf({ toolCalls = [] }: Message): readonly NativeCall[] {
  return toolCalls;
}

export function withCalls(message: Message, toolCalls: NativeCall[]): Message {
  return toolCalls.length ? { ...message, toolCalls } : message;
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

export function attachmentsOf({ parts = [] }: Message): (ImagePart | FilePart)[] {
  return parts.filter((part) => part.type === 'image' || part.type === 'file');
}

export function withAttachments(message: Message, attachments: (ImagePart | FilePart)[]): Message {
  if (!attachments.length) return message;
  return { ...message, parts: [{ type: 'text', text: message.content }, ...attachments] };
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
