import { concatMap, defer, type MonoTypeOperatorFunction } from 'rxjs';
import { TextBuffer } from '../../common/text-buffer.js';
import type { StepEvent } from '../../protocol/step.js';

/** Settles a reply that has text but no label as a final answer. */
export function unlabelledAsAnswer(): MonoTypeOperatorFunction<StepEvent> {
  return (source) =>
    defer(() => {
      const unlabelled = new TextBuffer();
      return source.pipe(
        concatMap((event): StepEvent[] => {
          if (event.type === 'textDelta') unlabelled.append(event.text);
          if (event.type !== 'settled' || unlabelled.isEmpty) return [event];
          if (!event.problems.some(({ code }) => code === 'no_label')) return [event];
          const { text } = unlabelled;
          return [
            { type: 'answerDelta', text },
            { type: 'finalAnswer', text },
            { ...event, step: { ...event.step, final_answer: text, is_final: true }, problems: [] },
          ];
        }),
      );
    });
}
