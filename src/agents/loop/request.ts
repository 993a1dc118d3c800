import { fingerprint } from '../../common/hash.js';
import { maxActionsOf, readsLabels } from '../../core/options.js';
import type { DialectGrammar } from '../../core/sink.js';
import { callsOf, withCalls } from '../../protocol/messages.js';
import type { Message, ModelRequest } from '../../protocol/model.js';
import type { Dialect } from '../../protocol/step.js';
import { toOpenAITools } from '../../tools/function-tools.js';
import { describeTools } from '../describe-tools.js';
import { type AgentOptions, resolvePrompt } from '../options.js';
import type { Run } from '../run.js';
import { wordingOf } from './feedback.js';
import { labelNames } from './prompts.js';
import type { LoopState } from './state.js';

export interface StepRequest {
  request: ModelRequest;
  /** The dialect, knowing the tools that were offered. */
  dialect: Dialect | undefined;
  /** A fingerprint of what comes before the conversation, and of where the conversation starts. */
  basis: () => string;
}

function defaultPrompt(options: AgentOptions, tools: string): string {
  const wording = wordingOf(options);
  const label = labelNames(options.labels);
  const most = maxActionsOf(options);
  if (!readsLabels(options)) return wording.plainSystem;
  return options.nativeTools
    ? wording.nativeSystem(label, most)
    : wording.system(tools, wording.format(label), label, most);
}

/** A provider refuses signed reasoning once anything before it has changed, so it is left out. */
function withoutSigned({ parts, signedUnder: _signedUnder, ...message }: Message): Message {
  const kept = parts?.filter((part) => part.type !== 'opaque' || part.unsigned);
  const calls = callsOf(message).map(({ signature: _signature, ...call }) => call);
  const isNeeded = kept?.some(({ type }) => type === 'opaque' || type === 'image');
  return withCalls(isNeeded ? { ...message, parts: kept } : message, calls);
}

export function buildRequest(
  run: Run,
  loop: LoopState,
  output: Record<string, unknown> | undefined,
  holdsSigned: boolean,
): StepRequest {
  const { options, offeredTools } = run;
  const { nativeTools, maxRounds = Infinity } = options;
  const described = describeTools(offeredTools, options.language);
  const prompt = resolvePrompt(options.prompt, defaultPrompt(options, described), described);
  const system = output ? `${prompt}\n\n${wordingOf(options).output(JSON.stringify(output))}` : prompt;
  const tools = nativeTools || options.dialect ? toOpenAITools(offeredTools) : undefined;
  const dialect = (options.dialect as DialectGrammar | undefined)?.withTools(tools!);

  const start = loop.rounds[loop.rounds.length - maxRounds] ?? 0;
  let known: string | undefined;
  const basis = (): string => (known ??= fingerprint(JSON.stringify([system, tools, start])));
  const messages: Message[] = [{ role: 'system', content: system }].concat(
    loop.input,
    loop.messages.slice(start),
  );
  for (let i = 0; holdsSigned && i < messages.length; i++) {
    const { signedUnder } = messages[i]!;
    if (signedUnder !== undefined && signedUnder !== basis()) messages[i] = withoutSigned(messages[i]!);
  }

  let request: ModelRequest = { messages };
  if (nativeTools) request.tools = tools;
  else if (dialect) request = dialect.toPrompt({ messages, tools });
  else if (readsLabels(options) && options.until !== 'end')
    request.stop = [`\n${labelNames(options.labels).OBSERVATION}:`];
  // A provider's JSON mode would leave the model no way to write a label or a dialect's call.
  if (output && !readsLabels(options) && (nativeTools || !tools?.length)) request.output = output;
  return { request, dialect, basis };
}
