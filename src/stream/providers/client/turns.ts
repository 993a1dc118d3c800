import { fingerprint } from '../../../common/hash.js';
import { isRecord, parseJson } from '../../../core/json/values.js';
import { callsOf, withText } from '../../../protocol/messages.js';
import type { FilePart, ImagePart, Message, NativeCall, OpaquePart } from '../../../protocol/model.js';
import { type Attachment, type AttachmentRules, toAttachmentOrText, leftOutNote } from './attachments.js';
import type { RequestFile } from './request-files.js';

export interface PastCall extends NativeCall {
  /** Unique in the conversation, and of the provider's form. */
  wireId: string;
  /** The arguments as an object, and as its JSON. Any others go back as its `input`, since servers refuse them. */
  args: Record<string, unknown>;
  json: string;
}

export type TurnPart =
  | { type: 'text'; text: string }
  | Attachment
  | OpaquePart
  | { type: 'call'; call: PastCall }
  /** An item of a `content` that was a list, and so in the provider's own format. */
  | { type: 'raw'; data: object };

export interface PastResult {
  call: PastCall;
  pieces: TurnPart[];
  isError: boolean;
}

/** One role's consecutive messages, joined. An assistant's turn has a result for each of its calls, in their order. */
export interface WireTurn {
  role: string;
  pieces: TurnPart[];
  results: PastResult[];
}

export interface HistoryRules extends AttachmentRules {
  /** The call ids that it takes. Nine letters and digits must be among them. */
  ids: RegExp;
  /** The system prompt stands apart from the conversation. */
  hasSeparateSystem?: boolean;
  opensWithUser?: boolean;
}

const NO_RESULT = 'The call has no result.';
const OPENING_MESSAGE = '(The conversation begins.)';

export function textPart(text: string): TurnPart {
  return { type: 'text', text };
}

export function textOf(pieces: TurnPart[]): string {
  return pieces.map((piece) => (piece.type === 'text' ? piece.text : '')).join('');
}

export function isOnlyText(pieces: TurnPart[]): boolean {
  return pieces.every(({ type }) => type === 'text');
}

export function attachmentsIn(pieces: TurnPart[]): Attachment[] {
  return pieces.filter((piece) => piece.type === 'attachment');
}

export function opaqueIn<Data>(pieces: TurnPart[]): Data[] {
  return pieces.flatMap((piece) => (piece.type === 'opaque' ? (piece.data as Data) : []));
}

/** For the APIs that match a result to its call by order, and to which an id of ours means nothing. */
export function providerCallId({ wireId, localId }: PastCall): string | undefined {
  return localId ? undefined : wireId;
}

export function systemOf(turns: WireTurn[]): string | undefined {
  return turns[0]?.role === 'system' ? textOf(turns[0].pieces) : undefined;
}

/** Gives each call an id that rests only on the calls before it, so that a growing conversation keeps its prefix. */
class CallIds {
  readonly #form: RegExp;
  readonly #taken = new Set<string>();
  readonly #uses = new Map<string, number>();

  constructor(form: RegExp) {
    this.#form = form;
  }

  next(id: string): string {
    let uses = this.#uses.get(id) ?? 0;
    let wireId = id;
    while (this.#taken.has(wireId) || !this.#form.test(wireId))
      wireId = fingerprint(`${id} ${++uses}`).replace('-', '').padStart(9, '0').slice(-9);
    this.#uses.set(id, uses);
    this.#taken.add(wireId);
    return wireId;
  }
}

function toCall(call: NativeCall, ids: CallIds): PastCall {
  const value = parseJson(call.arguments || '{}');
  const args = isRecord(value) ? value : { input: call.arguments };
  // Half of a surrogate pair must not hide in an escape.
  const isKept = args === value && call.arguments && !/\\ud[89a-f]/i.test(call.arguments);
  return { ...call, wireId: ids.next(call.id ?? ''), args, json: isKept ? call.arguments : toWireJson(args) };
}

/** JSON with no half of a surrogate pair, which providers refuse. `JSON.stringify` escapes only such halves. */
export function toWireJson(value: object): string {
  const json = JSON.stringify(value);
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (escape) => (escape === '\\\\' ? escape : '\uFFFD'));
}

/** All that a message holds, in order. Its `content` and its calls win over its `parts`. */
function partsOf(
  message: Message,
  calls: PastCall[],
  rules: HistoryRules,
  isNew: boolean,
  isLeftOut: (part: ImagePart | FilePart) => boolean,
): TurnPart[] {
  const content: unknown = message.content ?? '';
  const left = [...calls];
  const take = (count: number): TurnPart[] => left.splice(0, count).map((call) => ({ type: 'call', call }));
  if (Array.isArray(content))
    return [...content.map((data: object) => ({ type: 'raw', data }) as const), ...take(left.length)];
  const pieces = withText(message.parts ?? [], String(content)).flatMap((part): TurnPart[] => {
    if (part.type === 'text') return part.text ? [textPart(part.text)] : [];
    if (part.type === 'opaque') return [part];
    // Calls read from the text have no part, and may have come before this one.
    if (part.type === 'call') return take(left.findIndex(({ id }) => id === part.id) + 1);
    if (isLeftOut(part)) return [leftOutNote(part)];
    const mayAttach = message.role === 'user' || message.role === 'tool';
    return [
      toAttachmentOrText(part, mayAttach ? rules : { ...rules, supports: () => false }, isNew && mayAttach),
    ];
  });
  return [...pieces, ...take(left.length)];
}

/** A message with only reasoning counts as empty, unless the model is to go on from it. */
function isEmpty(pieces: TurnPart[], isLast: boolean): boolean {
  return pieces.every((piece) =>
    piece.type === 'text' ? !piece.text.trim() : piece.type === 'opaque' && !isLast,
  );
}

function addTurn(turns: WireTurn[], turn: WireTurn): void {
  const last = turns.at(-1);
  if (last?.role !== turn.role || last.results.length) return void turns.push(turn);
  last.pieces.push(textPart('\n\n'));
  for (const piece of turn.pieces) last.pieces.push(piece);
  last.results = turn.results;
}

/** Any list of messages as turns that the provider takes: none is empty, no role comes twice, and every call is answered. */
export function toTurns(
  messages: Message[],
  rules: HistoryRules,
  leftOut: readonly RequestFile[],
): WireTurn[] {
  const ids = new CallIds(rules.ids);
  const lastUser = messages.findLastIndex(({ role }) => role === 'user');
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
  const system: WireTurn[] = [];
  const turns: WireTurn[] = [];
  let unanswered: PastResult[] = [];

  for (const [index, message] of messages.entries()) {
    const { role, toolCall, isError = false } = message;
    const calls = role === 'assistant' ? callsOf(message).map((call) => toCall(call, ids)) : [];
    const isNew = index === lastUser || index > Math.max(lastUser, lastReply);
    const isLeftOut = ({ url }: ImagePart | FilePart): boolean =>
      leftOut.some((file) => file.index === index && file.part.url === url);
    const pieces = partsOf(message, calls, rules, isNew, isLeftOut);
    if (role === 'tool') {
      const at = unanswered.findLastIndex(({ call }) => call.id === toolCall?.id);
      if (at >= 0) Object.assign(unanswered.splice(at, 1)[0]!, { pieces, isError });
      else {
        const lead = textPart(`The result of ${toolCall?.name ?? 'a tool'}:\n`);
        addTurn(turns, { role: 'user', pieces: [lead, ...pieces], results: [] });
      }
    } else if (!isEmpty(pieces, index === messages.length - 1)) {
      const results = calls.map((call) => ({ call, pieces: [textPart(NO_RESULT)], isError: true }));
      // Results mostly come in order, and an array's end is the cheap place to remove one.
      if (results.length) unanswered = results.toReversed();
      addTurn(role === 'system' && (rules.hasSeparateSystem || !turns.length) ? system : turns, {
        role,
        pieces,
        results,
      });
    }
  }
  // An empty question still has to be asked.
  if (messages.at(-1)?.role === 'user' && turns.at(-1)?.role !== 'user' && !turns.at(-1)?.results.length)
    turns.push({ role: 'user', pieces: [textPart('(Empty message.)')], results: [] });
  if (rules.opensWithUser && turns[0]?.role === 'assistant')
    turns.unshift({ role: 'user', pieces: [textPart(OPENING_MESSAGE)], results: [] });
  return [...system, ...turns];
}

/** For the APIs in which results are a user's turn: what the user says next joins that turn. */
export function withResultsAsUser<Part>(
  turns: WireTurn[],
  toParts: (pieces: TurnPart[]) => Part[],
  toResults: (results: PastResult[]) => Part[],
): { role: string; parts: Part[] }[] {
  const sent: { role: string; parts: Part[] }[] = [];
  for (const { role, pieces, results } of turns) {
    const last = sent.at(-1);
    if (last?.role === role) last.parts = last.parts.concat(toParts(pieces));
    else if (role !== 'system') sent.push({ role, parts: toParts(pieces) });
    if (results.length) sent.push({ role: 'user', parts: toResults(results) });
  }
  return sent;
}
