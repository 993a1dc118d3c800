import type { ModelChunk, ModelRequest } from '../../protocol/model.js';

/** One of the APIs that `scriptedServer` speaks. */
export interface ServedApi<Body> {
  toRequest(body: Body): ModelRequest;
  /** Gives a function that turns each chunk of one reply into SSE frames. `index` counts the replies from 0. */
  encoder(index: number): (chunk: ModelChunk) => string;
}
