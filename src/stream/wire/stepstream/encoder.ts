import { type Encoder, isDelta, type ClientEvent, type Send } from '../client-events.js';

/** The events as they are, then `done` unless the last was an error. `readSSE` is the other end. */
export function stepstreamEncoder(send: Send): Encoder {
  // No part has an id here, so a change of type begins new parts.
  let type = '';
  let changes = 0;
  const write = (event: ClientEvent): void => {
    let inner = event;
    let path = '';
    for (; inner.type === 'childEvent'; inner = inner.event) path += `${inner.id}/`;
    if (!isDelta(inner)) return send(event);
    if (inner.type !== type) changes++;
    type = inner.type;
    send(event, `${changes} ${path}${inner.id ?? ''}`, inner.text);
  };
  return { write, skipPause() {}, end: () => send({ type: 'done' }) };
}
