import type { Message, ModelRequest } from '../../protocol/model.js';
import type { ScriptedReply } from '../testing/scripted-model.js';
import { type Demonstration, demonstrationOf, type ScriptedCall } from './demonstrations.js';

const LIMITS = `I am a script, not a model: I can only play the listed demonstrations and do sums. \
To ask anything else, connect a model with STEPSTREAM_PROVIDER, STEPSTREAM_MODEL and STEPSTREAM_API_KEY.`;
const DECLINED = 'I left out what you denied.';
const GUESS = 'Five or so, at a guess.';
const LESSON = 'Do not guess. Use the tools, and answer from their results.';
/** Like many real models, it writes on after an input, and then invents the observation. */
const RAMBLING =
  'I will wait for that result and then decide what to do next.\nObservation: (invented, and never read)';

const REFUSAL = /^(The action was refused|I left out)/;
const FAILURE = /^(Error|Invalid input|That is not|The result is not|Tool '|Failed)/;
/** Where the agents' own words begin, after the user's. */
const APPENDIX = /\n\n(Lessons from earlier|Steps done:|Steps remaining:|Carry out only|Answer: |Attempt:)/;

/** The last line of each tool's output since the task was set, and the task's message. */
function readTurn(messages: Message[]): { task: string; results: string[] } {
  const isResult = ({ role, content }: Message, index: number): boolean =>
    role === 'tool' ||
    (content.startsWith('Observation: ') && /^Action: /m.test(messages[index - 1]?.content ?? ''));
  const start = messages.findLastIndex(
    (message, index) => message.role === 'user' && !isResult(message, index),
  );
  const outputs = messages.slice(start + 1).flatMap(({ role, content }) => {
    if (role === 'assistant') return [];
    return role === 'tool' ? content : content.split(/^Observation: /m).slice(1);
  });
  const lineOf = (output: string): string =>
    output
      .trim()
      .split('\n')
      .at(FAILURE.test(output) || REFUSAL.test(output) ? 0 : -1)!;
  const results = outputs.map(lineOf).filter((result) => !result.startsWith('Not run'));
  return { task: messages[start]?.content ?? '', results };
}

function conclude(demonstration: Demonstration | undefined, results: string[]): string {
  const failure = results.find((result) => FAILURE.test(result));
  if (failure) return `That did not work. ${failure}`;
  const allowed = results.filter((result) => !REFUSAL.test(result));
  if (allowed.length < results.length) return [DECLINED, ...allowed].join('\n\n');
  return demonstration?.answer(results) ?? LIMITS;
}

function judge(demonstration: Demonstration | undefined, answer: string): string {
  if (!demonstration) return 'NO. A script cannot answer this.';
  if (answer === GUESS) return 'NO. The answer is a guess.';
  return answer.startsWith(DECLINED) || demonstration.expected.test(answer)
    ? 'YES'
    : 'NO. The tools gave no answer.';
}

/** Writes calls in the way that the request asks for. */
function act(calls: ScriptedCall[], results: string[], { messages, tools }: ModelRequest): ScriptedReply {
  const inputOf = (call: ScriptedCall): string => JSON.stringify({ input: call.input(results) });
  if (tools?.length)
    return { toolCalls: calls.map((call) => ({ name: call.tool, arguments: inputOf(call) })) };
  const written = messages[0]!.content.includes('Write one action') ? calls.slice(0, 1) : calls;
  const actions = written.map((call) => `Action: ${call.tool}\nAction Input: ${inputOf(call)}\n`);
  return {
    text: `Thought: ${written.map(({ purpose }) => `${purpose}.`).join(' ')}\n${actions.join('')}${RAMBLING}`,
  };
}

/** Plays each role of each agent. If `isHasty`, it guesses until a lesson tells it not to. */
export function demoScript(request: ModelRequest, isHasty: boolean): ScriptedReply | string {
  const messages = request.messages.map((message) => ({ ...message, content: message.content ?? '' }));
  const system = messages[0]?.content ?? '';
  const { task, results } = readTurn(messages);
  const isJudge = system.startsWith('You are the judge');
  // The judge is shown earlier turns before the task.
  const asked = isJudge ? task.split(/^Task: /m).at(-1)! : task.replace(/^(Overall t|T)ask: /, '');
  const demonstration = demonstrationOf(asked.split(APPENDIX, 1)[0]!);
  const calls = demonstration?.rounds.flat() ?? [];
  const planned = [...task.matchAll(/^(?:Result: (.*)|(Failed: .*))$/gm)].map(
    ([, result, failure]) => result ?? failure!,
  );
  const answer = (text: string): string =>
    system.includes('Final Answer:') ? `Final Answer: ${text}` : text;

  if (isJudge) return judge(demonstration, asked.slice(asked.indexOf('\n\nAnswer: ') + 10));
  if (system.startsWith('You review'))
    return task.includes(GUESS) ? LESSON : 'Another trial would end the same way.';
  if (system.startsWith('You are the planner'))
    return JSON.stringify(demonstration ? calls.map(({ purpose }) => purpose) : ['Say what I can do']);
  if (system.startsWith('You are the replanner')) {
    const remaining = planned.some((result) => FAILURE.test(result)) ? [] : calls.slice(planned.length);
    return remaining.length
      ? JSON.stringify(remaining.map(({ purpose }) => purpose))
      : answer(conclude(demonstration, planned));
  }
  if (!demonstration) return answer(LIMITS);
  const reasoning = results.length ? undefined : demonstration.reasoning;
  if (task.includes('\n\nCarry out only')) {
    if (!results.length) return { reasoning, ...act([calls[planned.length]!], planned, request) };
    return answer(REFUSAL.test(results[0]!) ? DECLINED : results[0]!);
  }
  if (isHasty && !task.includes(LESSON)) return answer(GUESS);

  const next = calls[results.length];
  if (!next || results.some((result) => FAILURE.test(result)))
    return answer(conclude(demonstration, results));
  const round = demonstration.rounds.find((each) => each.includes(next))!;
  return { reasoning, ...act(round.slice(round.indexOf(next)), results, request) };
}
