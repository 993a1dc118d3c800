import { Allowance } from './allowance.js';
import type { Forecaster } from './forecast.js';
import { HabitForecast } from './habit-forecast.js';
import { Learner } from './learner.js';
import { readHabits, type SavedHabits, writeHabits } from './saved.js';
import { SourceReader } from './conversation-window.js';
import { Toolset } from './toolset.js';

/** What an agent has learned of its model's calls. Any number of runs may share it. */
export interface Habits {
  toJSON(): SavedHabits;
  /** For the agent's own use. */
  forecaster(): Forecaster;
}

/** A `prefetch` that learns from the agent's runs. `saved` is the JSON of an earlier one, as text or parsed. */
export function habits(saved?: string | SavedHabits | null): Habits {
  const stored = saved === undefined || saved === null ? undefined : readHabits(saved);
  const learner = new Learner(stored);
  const allowance = new Allowance(stored?.allowance);
  let toolset: Toolset | undefined;
  return {
    toJSON: () => writeHabits({ ...learner.learned(), allowance: allowance.balance }),
    forecaster() {
      // It holds the conversation's values, and so lasts no longer than the loop.
      let reader: SourceReader | undefined;
      return {
        forecast(messages, tools) {
          if (!toolset?.isFor(tools)) toolset = new Toolset(tools);
          if (reader?.tools !== toolset) reader = new SourceReader(toolset);
          return new HabitForecast(learner, allowance, reader, messages);
        },
        noteWaste: () => allowance.spend(),
      };
    },
  };
}
