import { type Encoder, isDelta, type Piece, type Send } from '../pieces.js';

/** The pieces as they are, then `done` unless the last was an error. `readSSE` is the other end. */
export function stepstreamEncoder(send: Send): Encoder {
  // No part has an id here, so a change of type begins new parts.
  let type = '';
  let changes = 0;
  const write = (piece: Piece): void => {
    let inner = piece;
    let path = '';
    for (; inner.type === 'childEvent'; inner = inner.event) path += `${inner.id}/`;
    if (!isDelta(inner)) return send(piece);
    if (inner.type !== type) changes++;
    type = inner.type;
    send(piece, `${changes} ${path}${inner.id ?? ''}`, inner.text);
  };
  return { write, passPause() {}, end: () => send({ type: 'done' }) };
}
