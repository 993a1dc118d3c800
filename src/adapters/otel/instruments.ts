import type { Counter, Histogram, Meter } from '@opentelemetry/api';

const SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300];

export interface Instruments {
  iterations: Histogram;
  duration: Histogram;
  firstToken: Histogram;
  toolStart: Histogram;
  toolCalls: Counter;
  guesses: Histogram;
  errors: Counter;
}

export function createInstruments(meter: Meter): Instruments {
  const seconds = (name: string, description: string): Histogram =>
    meter.createHistogram(name, { description, unit: 's', advice: { explicitBucketBoundaries: SECONDS } });
  return {
    iterations: meter.createHistogram('stepstream.run.iterations', {
      description: 'ReAct steps in a run',
      advice: { explicitBucketBoundaries: [1, 2, 3, 5, 8, 13, 21, 34] },
    }),
    duration: seconds('stepstream.run.duration', 'Duration of a run'),
    firstToken: seconds('stepstream.step.time_to_first_token', "From a step's request to its first event"),
    toolStart: seconds('stepstream.step.time_to_tool_start', "From a step's request to its tool's start"),
    toolCalls: meter.createCounter('stepstream.tool.calls', { description: 'Tools started' }),
    guesses: seconds('stepstream.guess.duration', "How long a guess's tool ran"),
    errors: meter.createCounter('stepstream.errors', { description: 'Errors, by kind' }),
  };
}
