import { checkKeys } from '../../common/checks.js';
import type { ModelChunk } from '../../protocol/model.js';
import { BodyDecoder, STREAM_OPTIONS, type StreamOptions } from './body-decoder.js';

/** `fromResponse` as a web `TransformStream`: a successful response's body in, chunks out, with backpressure. */
export function modelChunkStream(options: StreamOptions = {}): TransformStream<Uint8Array, ModelChunk> {
  checkKeys(options, STREAM_OPTIONS, 'modelChunkStream');
  let decoder: BodyDecoder;
  return new TransformStream({
    start(controller) {
      decoder = new BodyDecoder((chunk) => controller.enqueue(chunk), options);
    },
    transform(bytes, controller) {
      decoder.read(bytes);
      if (decoder.payloads.reply.isEnded) controller.terminate();
    },
    flush: () => decoder.end(),
  });
}
