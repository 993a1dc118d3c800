import type { Outcome } from '../../protocol/run.js';
import type { AgentOptions } from '../options.js';
import type { Round } from './round.js';

/** Why the loop should not go on after its latest round, if there is a reason. */
export function stopReason(rounds: Round[], options: AgentOptions): Outcome | undefined {
  const { maxSteps = 8, maxRecoveries = 3, maxRepeats = 3, maxToolFailures = 2 } = options;
  const { step, feedback, error } = rounds.at(-1)!;
  const alike = rounds.filter((round) => round.error === error);
  const ofTool = alike.filter((round) => round.step.action === step.action);

  if (error === 'toolFailed') {
    if (ofTool.length > maxToolFailures) return 'toolFailed';
  } else if (error) {
    if (alike.length > maxRecoveries) return 'maxRecoveries';
  } else {
    const same = ofTool.filter(
      (round) => round.step.action_input === step.action_input && round.feedback === feedback,
    );
    if (same.length >= maxRepeats) return 'repeating';
  }
  return rounds.length >= maxSteps ? 'maxSteps' : undefined;
}
