import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { MonoTypeOperatorFunction, Observable } from 'rxjs';
import { checkKeys } from '../common/checks.js';
import { invalid } from '../common/errors.js';
import { SEVERAL_ACTIONS } from '../core/options.js';
import { checkMessages } from '../protocol/messages.js';
import type { Message } from '../protocol/model.js';
import type { AgentRunEnd, AgentRunStart, Decisions, RunEvent, Snapshot } from '../protocol/run.js';
import type { Tool, ToolCallWith, ToolMap } from '../protocol/tool.js';
import type { ActionRequest, Guards } from '../tools/guards.js';
import { answered, checkTask, newTraceId, observeRun, type Opening } from './agent.js';
import { Loop } from './loop/loop.js';
import { type LoopState, newLoopState } from './loop/state.js';
import { type AgentOptions, checkAgentOptions, type RunOptions } from './options.js';
import { OutputReader } from './output.js';
import { narrow, type Run } from './run.js';
import { checkDecisions, readSnapshot, type StoredRun, writeSnapshot } from './stored/snapshot.js';

type ContextTool<Context> = (input: string | null, call: ToolCallWith<Context>) => unknown;

export interface CreateAgentOptions<Context = unknown, Output = string> extends Omit<
  AgentOptions,
  'tools' | 'guards' | 'observers' | 'acceptUnlabelled'
> {
  /** The system prompt. */
  instructions?: string;
  tools?: Readonly<Record<string, Tool | ContextTool<Context>>> | ToolMap | ContextTool<Context>[];
  guards?: Guards<ActionRequest & ToolCallWith<Context>>;
  /** Any Standard Schema. The answer is then JSON that fits it. */
  output?: StandardSchemaV1<unknown, Output>;
  observers?: readonly MonoTypeOperatorFunction<RunEvent<NoInfer<Output>>>[];
}

export interface ChatRunOptions<Context> extends RunOptions {
  context?: Context;
}

/** The options of a run, which must give `context` if the agent's tools or guards need one. */
type RunArguments<Context> = unknown extends Context
  ? [options?: ChatRunOptions<Context>]
  : [options: ChatRunOptions<Context> & { context: Context }];

export interface ChatAgent<Context = unknown, Output = string> {
  /** `input` is the user's message, or a conversation that ends with one. Each subscription is a run of its own. */
  run(input: string | readonly Message[], ...options: RunArguments<Context>): Observable<RunEvent<Output>>;
  /** Only the answer, or with `output` its value. Rejects with the code `no_answer` if the run ends without one. */
  ask(input: string | readonly Message[], ...options: RunArguments<Context>): Promise<Output>;
  /** Goes on from a pause. Each pending call needs `true`, `false` or the reason for refusing it, under its id. */
  resume(
    snapshot: Snapshot,
    decisions: Decisions,
    ...options: RunArguments<Context>
  ): Observable<RunEvent<Output>>;
}

// prettier-ignore
const OPTIONS = [
  'model', 'tools', 'instructions', 'dialect', 'nativeTools', 'output', 'guards', 'maxActions', 'concurrency',
  'maxSteps', 'maxRecoveries', 'maxRepeats', 'maxToolFailures', 'maxObservationLength', 'maxRounds', 'deadline',
  'stopWhen', 'observers', 'language', 'prompt', 'labels', 'until', 'start', 'maxLength',
] satisfies (keyof CreateAgentOptions)[];
const RUN_OPTIONS = ['signal', 'context', 'allow', 'traceId', 'history'] satisfies (keyof RunOptions)[];

/** The text of the user's message that a run begins with. */
function taskOf(input: string | readonly Message[]): string {
  if (typeof input === 'string') checkTask(input);
  else checkMessages(input, 'The input');
  if (typeof input === 'string') return input;
  if (input.at(-1)?.role !== 'user') throw invalid("The input must end with the user's message");
  return input.at(-1)!.content;
}

/** The ReAct loop with the defaults for today's models: native calls, several a reply, and no labels. */
export function createAgent<Context = unknown, Output = string>(
  given: CreateAgentOptions<Context, Output>,
): ChatAgent<Context, Output> {
  checkKeys(given ?? {}, OPTIONS, 'createAgent');
  const {
    instructions,
    output: schema,
    labels = false,
    nativeTools = true,
    maxActions = SEVERAL_ACTIONS,
  } = given ?? {};
  const options = {
    ...given,
    prompt: given?.prompt ?? instructions,
    labels,
    nativeTools,
    maxActions,
  } as AgentOptions;
  checkAgentOptions(options);
  const output = schema && new OutputReader(schema);

  /** Plays the loop from `state`, for a new run or a resumed one. */
  const opening = (
    start: Omit<AgentRunStart, 'traceId'>,
    { traceId = newTraceId(), ...runOptions }: RunOptions,
    stateOf: (run: Run) => LoopState,
    decisions: Decisions = {},
  ): Opening => {
    let loop: Loop;
    return {
      start,
      runOptions: { ...runOptions, traceId },
      prepare(run) {
        loop = new Loop(run, stateOf(run), { decisions, output, takesImages: true });
        const { messages } = loop.state;
        const earlier = messages.length;
        run.addition = () => ({ messages: structuredClone(messages.slice(earlier)) });
      },
      async play(run) {
        const ending = await loop.play();
        const { pending } = ending;
        if (!pending) return ending;
        const paused = {
          task: start.task,
          traceId,
          allow: run.guards.allow ?? null,
          pending,
          state: run.copyState(),
        };
        const snapshot = writeSnapshot({ ...paused, loop: loop.state as StoredRun['loop'] });
        return { outcome: 'paused', answer: null, pending, snapshot };
      },
    };
  };

  const start = (
    input: string | readonly Message[],
    runOptions: RunOptions = {},
  ): Observable<RunEvent<Output>> =>
    observeRun(options, () => {
      checkKeys(runOptions, RUN_OPTIONS, 'run');
      const task = taskOf(input);
      return opening({ type: 'runStart', agent: 'agent', task }, runOptions, (run) =>
        newLoopState(run, input),
      );
    });

  const resume = (
    snapshot: Snapshot,
    decisions: Decisions,
    runOptions: RunOptions = {},
  ): Observable<RunEvent<Output>> =>
    observeRun(options, () => {
      checkKeys(runOptions, RUN_OPTIONS.slice(0, -1), 'resume');
      const { task, traceId, allow, pending, state, loop } = readSnapshot(snapshot, options.tools ?? {});
      checkDecisions(decisions, pending);
      const resumed = loop.open.calls
        .filter(({ result }) => !result)
        .map(({ id = '', action, input }) => ({
          id,
          action,
          input,
          ...(pending.some((call) => call.id === id && !call.runsOnClient) && {
            approved: decisions[id] === true,
          }),
        }));
      const stateOf = (run: Run): LoopState => {
        Object.assign(run.state, state);
        return loop;
      };
      const narrowed = { traceId, ...runOptions, allow: narrow(runOptions.allow, allow ?? undefined) };
      return opening({ type: 'runStart', agent: 'agent', task, resumed }, narrowed, stateOf, decisions);
    });

  const ask = async (input: string | readonly Message[], runOptions?: RunOptions): Promise<Output> => {
    const end = await answered<AgentRunEnd<Output>>(start(input, runOptions));
    return (output ? end.output : end.answer) as Output;
  };
  return { run: start, ask, resume };
}
