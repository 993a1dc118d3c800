import {
  createStepParser,
  type Labels,
  type ParseOptions,
  type Problem,
  type Step,
  type StepEvent,
} from 'stepstream';

export const MAX_SHOWN_EVENTS = 1000;

export interface Replay {
  /** The first events, each with the number of the chunk that decided it. */
  events: { chunk: number | 'end'; event: StepEvent }[];
  count: number;
  step?: Step;
  problems: Problem[];
  error?: string;
}

/** Parses `text` in chunks of `size` characters. `labels` is JSON, or empty. */
export function replay(text: string, size: number, labels: string, options: ParseOptions): Replay {
  const result: Replay = { events: [], count: 0, problems: [] };
  let chunk: number | 'end' = 0;
  const record = (event: StepEvent): void => {
    if (event.type === 'settled') result.problems = event.problems;
    if (result.count++ < MAX_SHOWN_EVENTS) result.events.push({ chunk, event });
  };
  try {
    if (!Number.isInteger(size) || size < 1)
      throw new Error('The chunk size must be a whole number of 1 or more');
    const parser = createStepParser(record, {
      ...options,
      labels: labels.trim() ? (JSON.parse(labels) as Labels) : undefined,
    });
    for (chunk = 1; (chunk - 1) * size < text.length; chunk++)
      parser.push(text.slice((chunk - 1) * size, chunk * size));
    chunk = 'end';
    result.step = parser.end();
  } catch (error) {
    result.error =
      error instanceof SyntaxError ? `The labels are not JSON: ${error.message}` : (error as Error).message;
  }
  return result;
}
