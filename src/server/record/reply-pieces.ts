import { TextBuffer } from '../../common/text-buffer.js';
import type { Piece } from '../../stream/wire/pieces.js';

interface Delta {
  type: string;
  id?: string;
  text: string;
}

/** Collects a reply's pieces for its record, with deltas joined and with only the latest progress of each call. */
export class ReplyPieces {
  #pieces: Piece[] = [];
  /** By a sub-agent's path: the delta that its last piece was. */
  readonly #deltas = new Map<string, { delta: Delta; text: TextBuffer }>();
  readonly #progress = new Map<string, { data: unknown }>();

  /** Stamps the piece with the time, unless it is a delta. */
  add(piece: Piece): void {
    const kept = this.#keep(piece, '');
    if (kept) this.#pieces.push(kept);
  }

  /** What has been added since it was last called. */
  take(): Piece[] {
    for (const path of this.#deltas.keys()) this.#closeDelta(path);
    this.#progress.clear();
    const pieces = this.#pieces;
    this.#pieces = [];
    return pieces;
  }

  /** Undefined if the piece has gone into an earlier one. */
  #keep(piece: Piece, path: string): Piece | undefined {
    if (piece.type === 'childEvent') {
      const event = this.#keep(piece.event, `${path}${piece.id}/`);
      return event && { ...piece, event };
    }
    const open = this.#deltas.get(path);
    if (open?.delta.type === piece.type && open.delta.id === (piece as Delta).id) {
      open.text.append((piece as Delta).text);
      return undefined;
    }
    if (piece.type.endsWith('Delta')) return this.#openDelta({ ...piece } as Delta, path) as Piece;

    piece.at = Date.now();
    if (piece.type === 'toolProgress') {
      const earlier = this.#progress.get(path + piece.id);
      if (earlier) return void Object.assign(earlier, piece);
      this.#progress.set(path + piece.id, piece);
    }
    this.#closeDelta(path);
    // The pieces before it hold all of these.
    return piece.type === 'runEnd'
      ? { ...piece, state: { ...piece.state, step: null, toolHistory: [] } }
      : piece;
  }

  #openDelta(delta: Delta, path: string): Delta {
    this.#closeDelta(path);
    const text = new TextBuffer();
    text.append(delta.text);
    this.#deltas.set(path, { delta, text });
    return delta;
  }

  #closeDelta(path: string): void {
    const open = this.#deltas.get(path);
    if (open) open.delta.text = open.text.text;
    this.#deltas.delete(path);
  }
}
