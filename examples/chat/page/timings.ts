/** When a step's events reached the browser. All but `start` count from `start`, in milliseconds. */
export interface StepTiming {
  start: number;
  latest: number;
  tokens: number[];
  ready?: number;
  toolStart?: number;
  toolEnd?: number;
  streamEnd?: number;
}

const TOKENS = [
  'reasoningDelta',
  'textDelta',
  'thoughtDelta',
  'actionStart',
  'actionInputDelta',
  'answerDelta',
  'planStepDelta',
];
/** Tokens closer than this would be drawn on top of each other. */
const RESOLUTION_MS = 10;
const MARKS: Record<string, keyof StepTiming | undefined> = {
  actionReady: 'ready',
  toolStart: 'toolStart',
  toolResult: 'toolEnd',
  toolError: 'toolEnd',
  actionCancelled: 'toolEnd',
  settled: 'streamEnd',
};

function note(step: StepTiming, type: string, latest: number): StepTiming {
  const mark = MARKS[type];
  if (mark) return { [mark]: latest, ...step, latest };
  const isNewToken = TOKENS.includes(type) && latest - (step.tokens.at(-1) ?? -Infinity) >= RESOLUTION_MS;
  return isNewToken && step.streamEnd === undefined
    ? { ...step, latest, tokens: [...step.tokens, latest] }
    : step;
}

export function reduceTimings(
  turns: StepTiming[][],
  { type, at }: { type: string; at: number },
): StepTiming[][] {
  if (type === 'runStart') return [...turns, []];
  const steps = turns.at(-1) ?? [];
  if (type === 'stepStart') return turns.with(-1, [...steps, { start: at, latest: 0, tokens: [] }]);
  const step = steps.at(-1);
  return step ? turns.with(-1, steps.with(-1, note(step, type, at - step.start))) : turns;
}
