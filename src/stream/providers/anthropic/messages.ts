import type { Body } from '../client/api.js';
import type { Attachment } from '../client/attachments.js';
import {
  isOnlyText,
  opaqueIn,
  type TurnPart,
  type PastResult,
  textOf,
  type WireTurn,
  withResultsAsUser,
} from '../client/turns.js';

/** What the decoder kept of a reply: a block, which has a `type`, or a fact about Anthropic's sandbox. */
interface OpaqueData extends Body {
  type?: string;
  container?: string;
  /** The code in the sandbox that made the call `callId`. */
  caller?: unknown;
  callId?: string;
}

function isThinking({ type }: Body): boolean {
  return type === 'thinking' || type === 'redacted_thinking';
}

function toBlock({ isImage, mediaType, name, url, data }: Attachment): Body {
  const source = data ? { type: 'base64', media_type: mediaType, data } : { type: 'url', url };
  return isImage ? { type: 'image', source } : { type: 'document', source, title: name };
}

function toBlocks(pieces: TurnPart[]): Body[] {
  const kept = opaqueIn<OpaqueData>(pieces);
  return pieces.flatMap((piece): Body[] => {
    if (piece.type === 'text') return piece.text.trim() ? [piece] : [];
    if (piece.type === 'attachment') return [toBlock(piece)];
    if (piece.type === 'raw') return [piece.data as Body];
    if (piece.type === 'opaque') return (piece.data as OpaqueData).type ? [piece.data as OpaqueData] : [];
    const { id, wireId, name, args } = piece.call;
    const caller = kept.find(({ callId }) => callId === id)?.caller;
    return [{ type: 'tool_use', id: wireId, name, input: args, caller }];
  });
}

function toResult({ call, pieces, isError }: PastResult): Body {
  const text = textOf(pieces);
  return {
    type: 'tool_result',
    tool_use_id: call.wireId,
    // An error's content may not be empty.
    content: isOnlyText(pieces) ? (isError && !text.trim() ? 'Error' : text) : toBlocks(pieces),
    is_error: isError || undefined,
  };
}

/** A `cacheMark` goes on the last block that can have one. */
export function toMessages(turns: WireTurn[], withThinking: boolean, cacheMark: Body | undefined): object[] {
  const messages = withResultsAsUser(
    turns,
    (pieces) => toBlocks(pieces).filter((block) => withThinking || !isThinking(block)),
    (results) => results.map(toResult),
  );
  const { role: lastRole, parts: lastBlocks = [] } = messages.at(-1) ?? {};
  const last = lastBlocks.at(-1);
  // A reply that the model is to go on with may not end in white space.
  if (lastRole === 'assistant' && typeof last?.['text'] === 'string')
    lastBlocks[lastBlocks.length - 1] = { ...last, text: last['text'].trimEnd() };
  const marked = cacheMark ? lastBlocks.findLastIndex((block) => !isThinking(block)) : -1;
  if (marked >= 0) lastBlocks[marked] = { ...lastBlocks[marked], cache_control: cacheMark };
  return messages.map(({ role, parts }) => {
    const [first] = parts;
    const isText = parts.length === 1 && first!['type'] === 'text' && Object.keys(first!).length === 2;
    return { role, content: isText ? first!['text'] : parts };
  });
}

/** The sandbox that the model has used since it last answered. An older one may have expired. */
export function containerOf(turns: WireTurn[]): string | undefined {
  const answered = turns.findLastIndex(
    ({ role, results }, index) => role === 'assistant' && !results.length && index < turns.length - 1,
  );
  const kept = turns.slice(answered + 1).flatMap(({ pieces }) => opaqueIn<OpaqueData>(pieces));
  return kept.findLast(({ container }) => container)?.container;
}
