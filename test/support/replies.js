/** A response whose body arrives in the given pieces of text or bytes. */
export function responseOf(pieces, init) {
  let next = 0;
  const body = new ReadableStream({
    pull(controller) {
      const piece = pieces[next++];
      if (piece === undefined) controller.close();
      else controller.enqueue(typeof piece === 'string' ? new TextEncoder().encode(piece) : piece);
    },
  });
  return new Response(body, init);
}

/** Everything an Observable emits, and its error if it has one. */
export function collect(observable) {
  const events = [];
  return new Promise((resolve) => {
    observable.subscribe({
      next: (event) => events.push(event),
      error: (error) => resolve({ events, error }),
      complete: () => resolve({ events }),
    });
  });
}

/** A stream of chunks, put together. */
export async function summarise(chunks) {
  const { events, error } = await collect(chunks);
  const reply = { text: '', reasoning: '', toolCalls: [], finish: undefined, error };
  for (const chunk of events) {
    if (chunk.type === 'finish') reply.finish = chunk;
    else if (chunk.type === 'text' || chunk.type === 'reasoning') reply[chunk.type] += chunk.text;
    else if (chunk.type === 'toolCall')
      (reply.toolCalls[chunk.index] ??= { name: chunk.name, arguments: '' }).arguments += chunk.arguments;
  }
  return reply;
}
