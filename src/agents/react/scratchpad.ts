import type { Message, ModelRequest } from '../../protocol/model.js';
import { toOpenAITools } from '../../tools/function-tools.js';
import { describeTools } from '../describe-tools.js';
import { type AgentOptions, resolvePrompt } from '../options.js';
import type { Run } from '../run.js';
import { labelNames, REACT_WORDING } from './prompts.js';
import type { Round } from './round.js';

/** A round as the model is shown it: the step as parsed, so nothing that it invented after the action. */
export function roundMessages({ step, text, call, feedback }: Round, options: AgentOptions): Message[] {
  if (call) {
    return [
      { role: 'assistant', content: step.thought || text, toolCall: call },
      { role: 'tool', content: feedback, toolCall: call },
    ];
  }
  const label = labelNames(options.labels);
  const lines = [
    step.thought ? `${label.THOUGHT}: ${step.thought}` : text,
    step.action !== null && `${label.ACTION}: ${step.action}`,
    step.action_input !== null && `${label.INPUT}: ${step.action_input}`,
  ];
  return [
    // Some providers refuse an empty message.
    {
      role: 'assistant',
      content: lines.filter(Boolean).join('\n') || REACT_WORDING[options.language ?? 'en'].empty,
    },
    { role: 'user', content: step.action === null ? feedback : `${label.OBSERVATION}: ${feedback}` },
  ];
}

export function buildRequest(run: Run, task: string, rounds: Round[]): ModelRequest {
  const { options, offeredTools } = run;
  const { language = 'en', nativeTools, maxRounds = Infinity } = options;
  const wording = REACT_WORDING[language];
  const label = labelNames(options.labels);
  const tools = describeTools(offeredTools, language);
  const defaultPrompt = nativeTools
    ? wording.nativeSystem(label)
    : wording.system(tools, wording.format(label), label);

  const messages = [
    { role: 'system', content: resolvePrompt(options.prompt, defaultPrompt, tools) },
    ...run.history,
    { role: 'user', content: task },
    ...rounds.slice(-maxRounds).flatMap((round) => roundMessages(round, options)),
  ];
  if (nativeTools) return { messages, tools: toOpenAITools(offeredTools) };
  return options.until === 'end' ? { messages } : { messages, stop: [`\n${label.OBSERVATION}:`] };
}
