import type { ModelChunk } from '../protocol/model.js';
import { BodyReader, type StreamOptions } from './body-reader.js';

/** `fromResponse` as a web `TransformStream`: a successful response's body in, chunks out, with backpressure. */
export function modelChunkStream(options: StreamOptions = {}): TransformStream<Uint8Array, ModelChunk> {
  let reader: BodyReader;
  return new TransformStream({
    start(controller) {
      reader = new BodyReader((chunk) => controller.enqueue(chunk), options);
    },
    transform(bytes, controller) {
      reader.read(bytes);
      if (reader.payloads.reply.isEnded) controller.terminate();
    },
    flush: () => reader.end(),
  });
}
