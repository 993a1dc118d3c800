import { parseStep } from 'stepstream/core';

type LangChainStep = ({ tool: string; toolInput: string } | { returnValues: { output: string } }) & {
  log: string;
};

/** Gives the shapes of LangChain's ReAct parser, for code that expects them. */
export function parse(log: string): LangChainStep {
  const {
    action,
    action_input: input,
    final_answer: output,
  } = parseStep(log, { start: 'thought', until: 'observation' });
  if (output !== null) return { returnValues: { output }, log };
  if (action === null) throw new Error('The reply has neither an action nor an answer');
  return { tool: action, toolInput: (input ?? '').replace(/^"(.*)"$/s, '$1'), log };
}
