import { invalid } from '../../common/errors.js';
import { isRecord } from '../../core/json/values.js';
import { withText } from '../../protocol/messages.js';
import type { FilePart, FunctionTool, ImagePart, Message } from '../../protocol/model.js';
import type { Decisions, PendingAction } from '../../protocol/run.js';
import type { ResultPart } from '../../tools/results.js';
import type { ChatTurn, EncoderIds } from './client-events.js';

/** A posted message, of which only the text and the files count. */
export interface PostedMessage {
  id: unknown;
  role: unknown;
  metadata?: unknown;
  /** It throws if the message is not well formed. */
  read(): ResultPart[];
}

export type PostedTool = FunctionTool['function'];

/** A protocol's request, read. It has a `message`, decisions on a pause, or both. */
export interface Post {
  chatId: string;
  /** The user's new message. */
  message?: Pick<ChatTurn, 'id' | 'user' | 'metadata'> | undefined;
  /** The client asks for a new reply to a message that it has sent before. */
  regenerate?: boolean;
  /** The client says that the message takes the place of the one with its id. */
  isEdit?: boolean;
  /** An id that the client gives to no other POST of this message. */
  postId?: string | undefined;
  /** The client's decision on a pending call, if it sent one. */
  decide?: (
    call: PendingAction,
    pause: { traceId: string; pending: PendingAction[] },
  ) => Decisions[string] | undefined;
  /** It is sent to go on with a pause, so a `message` that the chat has already only comes along. */
  continues?: boolean;
  /** By a call's id on the wire: what the user said with their decision. */
  reasonFor?: (id: string) => unknown;
  /** In AG-UI: the interrupts that the client holds open. */
  interruptIds?: unknown[];
  /** In AG-UI: the payloads that make the client's messages these. */
  snapshots?: (messages: object[]) => object[];
  /** The messages before the new one. */
  earlier: PostedMessage[];
  ids?: EncoderIds;
  /** The tools that the client offers to run. */
  tools?: () => PostedTool[];
}

const MAX_ID_LENGTH = 256;

export function isId(id: unknown): id is string {
  return typeof id === 'string' && id !== '' && id.length <= MAX_ID_LENGTH;
}

export function idIn(body: Record<string, unknown>, name: string): string {
  const id = body[name];
  if (isId(id)) return id;
  throw invalid(`${name} must be text of 1 to ${MAX_ID_LENGTH} characters`);
}

export function postIdIn(body: Record<string, unknown>): string | undefined {
  return body['postId'] === undefined ? undefined : idIn(body, 'postId');
}

export function recordsIn(body: Record<string, unknown>, name: string): Record<string, unknown>[] {
  const list = body[name];
  if (Array.isArray(list) && list.length && list.every(isRecord)) return list;
  throw invalid(`${name} must be an array of one or more objects`);
}

/** Its media type, where none is given, is that of its `data:` URL. */
export function attachment(url: unknown, givenType: unknown, name?: unknown): ImagePart | FilePart {
  if (typeof url !== 'string') throw invalid('An attachment needs a web or data: URL');
  const mediaType = (typeof givenType === 'string' && givenType) || /^data:([^;,]{1,255})/i.exec(url)?.[1];
  if (!mediaType) throw invalid('An attachment needs a media type');
  const type = mediaType.startsWith('image/') ? 'image' : 'file';
  return { type, url, mediaType, ...(typeof name === 'string' && name && { name }) };
}

export function isSafe(part: ResultPart): boolean {
  if (part.type === 'text') return true;
  return (part.type === 'image' ? /^(https?:\/\/|data:image\/)/i : /^(https?:\/\/|data:)/i).test(part.url);
}

export function userMessage(parts: ResultPart[]): Message {
  if (!parts.every(isSafe)) throw invalid('An attachment needs a web or data: URL');
  const content = parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
  return parts.some(({ type }) => type !== 'text')
    ? { role: 'user', content, parts: withText(parts, content) }
    : { role: 'user', content };
}

export const ENDS_WITH_REPLY =
  "messages must end with the user's. To retry a reply, regenerate it: post the messages without that reply.";

/** A post of a new message, which is the last of the user's and the assistant's. */
export function messageIn(posted: PostedMessage[]): Pick<Post, 'message' | 'earlier'> {
  const earlier = posted.filter(({ role }) => role === 'user' || role === 'assistant');
  const last = earlier.pop();
  if (last?.role !== 'user') throw invalid(ENDS_WITH_REPLY);
  const user = userMessage(last.read());
  if (!user.content.trim() && !user.parts) throw invalid('The message is empty');
  const id = idIn({ id: last.id ?? crypto.randomUUID() }, 'id');
  return { message: { id, user, metadata: last.metadata }, earlier };
}

export function approval(approved: unknown, reason: unknown): boolean | string | undefined {
  if (typeof approved !== 'boolean') return undefined;
  return approved || (typeof reason === 'string' && reason) || false;
}
