import { ownOptions } from '../core/options.js';
import { ReplyParser } from '../core/reply-parser.js';
import type { ModelChunk } from '../protocol/model.js';
import type { ParseOptions, StepEvent } from '../protocol/step.js';

/** `parseReAct` as a web `TransformStream`, with backpressure. At `settled` it closes, and cancels its source. */
export function stepEventStream(options?: ParseOptions): TransformStream<string | ModelChunk, StepEvent> {
  let parser: ReplyParser;
  let isSettled = false;
  return new TransformStream({
    start(controller) {
      parser = new ReplyParser((event) => {
        controller.enqueue(event);
        isSettled ||= event.type === 'settled';
      }, ownOptions(options));
    },
    transform(chunk, controller) {
      try {
        parser.read(chunk);
      } catch (error) {
        throw parser.withPartialStep(error);
      }
      if (isSettled) controller.terminate();
    },
    flush: () => void parser.end(),
  });
}
