import type { AgentEvent } from '../../protocol/run.js';
import { type Agent, createAgent } from '../agent.js';
import type { AgentOptions } from '../options.js';
import type { Ending, Run } from '../run.js';
import { closeRound, type Round } from './round.js';
import { buildRequest } from './scratchpad.js';
import { stopReason } from './stop-reason.js';
import { takeStep } from './take-step.js';

/** Thought, action, observation, until there is an answer or a reason to stop. The other agents build on it. */
export async function reactLoop(
  run: Run,
  task: string,
  relay = (event: AgentEvent): void => run.emit(event),
): Promise<Ending & { rounds: Round[] }> {
  const rounds: Round[] = [];
  for (;;) {
    const taken = await takeStep(run, buildRequest(run, task, rounds), relay);
    const answer = taken.step.final_answer;
    // A tool that had ended before an answer overruled it still belongs in the history.
    if (answer === null || taken.result) rounds.push(closeRound(taken, run));
    if (answer !== null) return { outcome: 'answered', answer, rounds };

    const outcome = (await run.options.stopWhen?.(run.state)) ? 'stopWhen' : stopReason(rounds, run.options);
    if (outcome) return { outcome, answer, rounds };
  }
}

export function createReActAgent(options: AgentOptions): Agent {
  return createAgent('react', options, reactLoop);
}
