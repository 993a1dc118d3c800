import { malformed } from '../errors.js';
import type { ReplyWriter } from '../reply/reply-writer.js';
import { argumentsText, type StreamedCall } from '../reply/streamed-call.js';

export interface CallFragment {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
  /** Gemini's compatible endpoint puts its signature here. */
  extra_content?: unknown;
}

/** A fragment, with blanks for what it lacks. */
interface NormalisedFragment {
  index: number | undefined;
  id: string;
  name: string;
  json: string;
}

/** Puts Chat's tool-call fragments together. Servers that imitate the API key and order them in every possible way. */
export class ChatCalls {
  readonly #reply: ReplyWriter;
  readonly #byIndex = new Map<number, StreamedCall>();
  readonly #byId = new Map<string, StreamedCall>();
  /** The calls whose arguments may still be unfinished. */
  readonly #open = new Set<StreamedCall>();
  #latest: StreamedCall | undefined;

  constructor(reply: ReplyWriter) {
    this.#reply = reply;
  }

  read({ index, id, function: about }: CallFragment): void {
    const piece = {
      index: index ?? undefined,
      id: id ?? '',
      name: about?.name ?? '',
      json: argumentsText(about?.arguments),
    };
    const known = this.#find(piece);
    const call = (this.#latest = known && this.#continues(known, piece) ? known : this.#reply.openCall());
    const isFirst = call !== known;
    if (isFirst) this.#open.add(call);
    if (piece.index !== undefined) this.#byIndex.set(piece.index, call);
    if (piece.id) this.#byId.set(piece.id, call);
    call.id ||= piece.id;
    this.#name(call, piece.name);

    // A name may come in pieces, so it is whole only once arguments follow it.
    if (piece.json && !isFirst) call.sendName();
    call.append(piece.json);
    if (piece.json) call.sendName();
    // A `{}` that opens a call is often a placeholder. One that comes later seldom is.
    call.mayCommit ||= !isFirst && piece.json !== '';
  }

  /** The call that a fragment may belong to. */
  #find({ index, id, name }: NormalisedFragment): StreamedCall | undefined {
    const keyed = this.#byId.get(id) ?? (index === undefined ? undefined : this.#byIndex.get(index));
    if (keyed) {
      const isIdReused = name !== '' && index !== undefined && this.#byIndex.get(index) !== keyed;
      return isIdReused && (keyed.isWhole || keyed.hasProvisionalArguments || keyed.name !== name)
        ? undefined
        : keyed;
    }
    if (index !== undefined && (name || id)) return undefined;
    if (name || id) return this.#latest;

    // Bare arguments, with no index or with one that has shifted.
    for (const call of this.#open) if (call.isWhole) this.#open.delete(call);
    const candidates = [...this.#open].filter(
      (call) =>
        call !== this.#latest && (!call.isBlank || (index !== undefined && !call.hasProvisionalArguments)),
    );
    if (this.#latest && !this.#open.has(this.#latest))
      return candidates.length === 1 ? candidates[0] : index === undefined ? this.#latest : undefined;
    if (candidates.length) throw malformed('A fragment of arguments could belong to more than one tool call');
    return this.#latest;
  }

  #continues(call: StreamedCall, { index, id, name, json }: NormalisedFragment): boolean {
    const isSameName = name.trim() === call.name.trim();
    const hasOtherId = id !== '' && Boolean(call.id) && this.#byId.get(id) !== call;
    if (!call.name || !name) return !hasOtherId || !call.isWhole;
    if (call.isWhole || call.hasProvisionalArguments) {
      // The same call again, unless its id or the lack of any says otherwise.
      return isSameName && !hasOtherId && (Boolean(call.id) || !json.trim() || call.isBlank);
    }
    if (call.isBlank)
      return hasOtherId ? isSameName && json !== '' : isSameName || index !== undefined || Boolean(call.id);
    if (hasOtherId) return isSameName && !json.trimStart().startsWith('{"');
    if (!isSameName) throw malformed('A tool call changed its name in the middle of its arguments');
    return true;
  }

  #name(call: StreamedCall, piece: string): void {
    if (!piece || piece.trim() === call.name.trim()) return;
    if (call.isNameSent) throw malformed('A tool call changed its name');
    // Some servers send the name so far each time.
    call.name = piece.startsWith(call.name) ? piece : call.name + piece;
  }
}
