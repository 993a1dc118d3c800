import { isRecord, parseJson } from '../../json/values.js';
import { callsOf, withText } from '../../protocol/messages.js';
import type { ImagePart, Message, MessagePart, NativeCall } from '../../protocol/model.js';

/** For the APIs that take the system prompt apart from the conversation. */
export function splitSystem(messages: Message[]): { system: string | undefined; turns: Message[] } {
  const system = messages.filter(({ role }) => role === 'system').map(({ content }) => content);
  return {
    system: system.join('\n\n') || undefined,
    turns: messages.filter(({ role }) => role !== 'system'),
  };
}

/** A past call's arguments as an object. What does not parse as one goes back as text, since servers refuse it. */
export function argumentsObject(call: NativeCall): object {
  const value = parseJson(call.arguments || '{}');
  return isRecord(value) ? value : { input: call.arguments };
}

export function argumentsJson(call: NativeCall): string {
  return isRecord(parseJson(call.arguments)) ? call.arguments : JSON.stringify(argumentsObject(call));
}

/** The ids that an agent makes up for a provider that gives none mean nothing to it. */
export function providersId({ id, localId }: NativeCall): string | undefined {
  return localId ? undefined : id;
}

export type Piece = Exclude<MessagePart, { type: 'call' }> | { type: 'call'; call: NativeCall };

/** All that a message holds, in order. Its `content` and its calls win over its `parts`. */
export function piecesOf(message: Message): Piece[] {
  const left = [...callsOf(message)];
  const pieces = withText(message.parts ?? [], message.content ?? '').flatMap((part): Piece[] => {
    if (part.type !== 'call') return part.type === 'text' && !part.text ? [] : [part];
    // Calls read from the text have no part, and may have come before this one.
    return left
      .splice(0, left.findIndex(({ id }) => id === part.id) + 1)
      .map((call) => ({ type: 'call', call }));
  });
  return [...pieces, ...left.map((call) => ({ type: 'call', call }) as const)];
}

export function opaqueOf<Data>({ parts = [] }: Message): Data[] {
  return parts.flatMap((part) => (part.type === 'opaque' ? (part.data as Data) : []));
}

/** The messages in turns: a run of tool results is one, and any other message is one of its own. */
export function turnsOf(messages: Message[]): [Message, ...Message[]][] {
  const turns: [Message, ...Message[]][] = [];
  for (const message of messages) {
    if (isResult(message) && turns.length && isResult(turns.at(-1)![0])) turns.at(-1)!.push(message);
    else turns.push([message]);
  }
  return turns;
}

export function isResult(message: Message): boolean {
  return message.role === 'tool' && message.toolCall !== undefined;
}

/** An image's type, and its base64 bytes if its URL holds them. */
export function readImage({ url, mediaType }: ImagePart): { mediaType: string; data: string | undefined } {
  const [head, type] = /^data:([^;,]*)[^,]*;base64,/.exec(url) ?? [];
  const extension = head ? undefined : /\.(png|gif|webp)($|[?#])/i.exec(url)?.[1]?.toLowerCase();
  return {
    mediaType: mediaType ?? (type || `image/${extension ?? 'jpeg'}`),
    data: head && url.slice(head.length),
  };
}
