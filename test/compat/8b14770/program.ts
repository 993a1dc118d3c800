// Written against 8b14770. It is compiled against the built declarations, never run, and never edited to suit them.
import type { ServerResponse } from 'node:http';
import { type MonoTypeOperatorFunction, type Observable, of, scan, tap } from 'rxjs';
import * as api from 'stepstream';
import * as agents from 'stepstream/agents';
import * as core from 'stepstream/core';
import { fileMemory, type FileMemoryOptions, writeFileTool, writeSSE } from 'stepstream/node';
import { traceRun } from 'stepstream/otel';
import * as testing from 'stepstream/testing';
import { z } from 'zod';

/** Compiles only if `Listed` is the whole union, as an exhaustive switch or a record needs. */
type Whole<Union, Listed extends Union> = [Union] extends [Listed] ? true : false;

// prettier-ignore
export const unions: [
  Whole<keyof core.Step, 'thought' | 'action' | 'action_input' | 'final_answer' | 'is_final'>,
  Whole<keyof agents.Agent, 'run' | 'ask'>,
  Whole<api.ModelChunk['type'], 'text' | 'reasoning' | 'toolCall' | 'finish'>,
  Whole<Extract<api.ModelChunk, { type: 'finish' }>['reason'], 'stop' | 'length' | 'toolCall' | 'filtered'>,
  Whole<core.StepEvent['type'], 'reasoningDelta' | 'textDelta' | 'thoughtDelta' | 'actionStart' | 'actionInputDelta'
    | 'actionReady' | 'actionCancelled' | 'answerDelta' | 'finalAnswer' | 'settled'>,
  Whole<api.ToolEvent['type'], 'inputRepaired' | 'toolStart' | 'toolResult' | 'toolError'>,
  Whole<Extract<api.AgentEvent, { type: 'runStart' }>['agent'], 'react' | 'plan' | 'reflexion'>,
  Whole<keyof agents.RunState['errors'], 'format' | 'unknownTool' | 'invalidInput' | 'rejected' | 'toolFailed' | 'plan'>,
  Whole<agents.Outcome, 'answered' | 'maxSteps' | 'repeating' | 'toolFailed' | 'maxRecoveries' | 'deadline' | 'aborted'
    | 'stopWhen' | 'invalidPlan' | 'maxPlanSteps' | 'maxReplans' | 'maxTrials'>,
  Whole<core.ProblemCode, 'no_label' | 'no_action' | 'missing_action_name' | 'input_without_action' | 'unclosed_input'
    | 'unclosed_reasoning' | 'invented_observation' | 'extra_action' | 'action_overruled' | 'cut_short'>,
  Whole<core.ErrorCode, 'invalid_argument' | 'parser_ended' | 'too_long' | 'no_action' | 'tool_not_found'
    | 'invalid_input' | 'action_rejected' | 'token_limit' | 'filtered' | 'http_error' | 'provider_error'
    | 'connection_failed' | 'incomplete_stream' | 'malformed_stream' | 'not_a_stream' | 'event_too_large' | 'timeout'
    | 'no_answer' | 'slow_consumer' | 'internal'>,
  Whole<Extract<api.Part, { type: 'tool' }>['status'], 'writing' | 'ready' | 'running' | 'done' | 'failed' | 'cancelled'>,
  Whole<api.Turn['status'], 'streaming' | 'done' | 'error'>,
  Whole<api.Turn['outcome'], agents.Outcome | null>,
] = [true, true, true, true, true, true, true, true, true, true, true, true, true, true];

const labels: core.Labels = { answer: ['Answer'] };
const options: core.ParseOptions = { until: 'action', start: 'thought', labels, maxLength: 9 };
const step: core.Step = new core.ReActAgentParser(options).parseStep(core.parseStep('', options).thought);
const parser: core.StepParser = core.createStepParser((event: core.StepEvent) => event, options);
const problem: core.Problem = { code: 'no_label', offset: 0, message: '' };
const usage: api.Usage = { inputTokens: 1, outputTokens: 1 };
const state: agents.RunState = { iteration: 1, step, toolHistory: [], errors: {}, usage };
const written: api.AgentEvent[] = [
  { type: 'actionStart', action: 'go' },
  { type: 'actionInputDelta', text: '' },
  { type: 'actionReady', action: 'go', input: null },
  { type: 'toolResult', action: 'go', observation: '' },
  { type: 'settled', step: parser.end(), problems: [problem] },
  { type: 'runEnd', outcome: 'answered', answer: '', state },
];

const plain: core.Tool = (input: string | null, { signal, context }: core.ToolCall) => [
  input,
  signal,
  context,
];
const schema = z.object({ days: z.number().default(1) });
const definition: api.ToolDefinition<typeof schema> = {
  name: 'typed',
  description: '',
  schema,
  execute: ({ days }) => days.toFixed(),
};
const defined: api.DefinedTool = api.defineTool<typeof schema>(definition);
const backend: api.SearchBackend = (): api.SearchResult[] => [{ title: '', content: '' }];
const tools: core.Tools = new api.ToolRegistry([
  defined,
  api.calculator(),
  api.webSearch(backend),
  api.webSearch(api.tavily({ apiKey: '' }), { limit: 1 }),
  api.webSearch(api.documentSearch([])),
  writeFileTool('.', { sensitive: true }),
  api.defineTool({
    name: 'text',
    description: '',
    execute: (text, { signal }) => signal.aborted || text.trim(),
  }),
]).register(plain, 'plain');
void defined('', { signal: AbortSignal.abort() });
void core.executeStep('', { shout: (text: string) => text }, options).then(([, text]) => text.trim());

const guard: api.Guard = ({ action, input }: api.ActionRequest) => action === input;
const guards: api.Guards = { allow: [], maxInputLength: 1, filter: guard, validate: guard, confirm: guard };
const toolOptions: api.RunToolsOptions = { ...guards, context: 1 };
const message: api.Message = { role: 'tool', content: '', toolCall: { id: '', name: '', arguments: '' } };
const request: api.ModelRequest = { messages: [message], stop: [], tools: api.toOpenAITools(tools) };
const client: api.ClientOptions = { model: 'm', apiKey: '', headers: {}, body: {}, fetch, maxRetries: 0 };
const clients = [api.anthropic, api.gemini, api.ollama, api.openaiChat, api.openaiResponses];
const chunks: Observable<api.ModelChunk>[] = clients.map((create) => create(client)(request));
const stream: api.StreamOptions = { provider: 'gemini', maxEventLength: 1 };
chunks.push(api.fromResponse(new Response(), stream), api.fromStream(new Blob([]).stream(), stream));
new Response().body?.pipeThrough(api.modelChunkStream(stream)).pipeThrough(api.stepEventStream(options));

const events = chunks[0].pipe(api.parseReAct(options), api.runTools(tools, toolOptions));
events.pipe(api.settle()).subscribe((settled: core.Step) => settled);
events.pipe(api.snapshots()).subscribe((snapshot: core.Step) => snapshot);
events.pipe(api.partialArguments()).subscribe(({ action, args }) => args[action]);
for (const text of [api.answerText, api.thoughtText]) events.pipe(text()).subscribe((piece) => piece.trim());

const reply: testing.ScriptedReply = { text: [''], reasoning: '', toolCalls: [], finish: 'stop' };
const script: testing.Script = (asked, index) => (index ? reply : asked.messages[0].content.trim());
const pace: testing.ScriptOptions = { tokensPerSecond: 1, ignoreStop: true };
const scripted: testing.ScriptedModel = testing.scriptedModel(script, pace);
void testing.scriptedServer([''], pace).then((server: testing.ScriptedServer) => server.close());
const model: agents.Model = agents.cachedModel((asked) => scripted(asked), { maxEntries: 1, until: 'end' });

const log = agents.logRun((record: agents.LogRecord) => record.raw.trim());
const observer: MonoTypeOperatorFunction<agents.AgentEvent> = tap((event) => event.type);
const base: agents.AgentOptions = {
  ...options,
  model,
  tools,
  guards: { validate: agents.modelValidator(model, '') },
  prompt: ({ defaultPrompt, tools: described }) => defaultPrompt + described,
  stopWhen: ({ toolHistory }) => toolHistory.some(({ observation, endedAt }) => observation.length > endedAt),
  observers: [log, traceRun(), observer],
};
const damage: FileMemoryOptions = { onDamage: ({ path, offset }) => path.slice(offset) };
const memory: agents.Memory = { latest: (): agents.Reflection[] => [], add() {} };
const planning: agents.PlanExecuteOptions = { ...base, planner: { model }, maxPlanSteps: 1 };
const trying: agents.ReflexionOptions = { ...base, memory, verify: (text, { task }) => text === task };
const runOptions: agents.RunOptions = { history: [message], context: {}, allow: [], traceId: '' };
const own: agents.Agent = { run: () => of(...written), ask: async () => '' };

for (const agent of [
  own,
  agents.createReActAgent(base),
  agents.createPlanExecuteAgent(planning),
  agents.createReflexionAgent({ ...trying, memory: fileMemory('', damage) ?? agents.inMemory(1) }),
]) {
  const run: Observable<agents.AgentEvent> = agent.run('', runOptions).pipe(log, traceRun());
  const sse: api.SSEOptions = { protocol: 'ag-ui', withhold: ['tools'], headers: new Headers(), runId: '' };
  const read: Observable<api.AgentEvent> = api.readSSE(
    api.toSSEResponse(run, { ...sse, headers: [['a', 'b']] }),
  );
  read.pipe(scan(api.reduceConversation, [])).subscribe((turns: api.Conversation) => turns);
  api.reduceConversation([], { type: 'abort' });
  void writeSSE(events, {} as ServerResponse, sse);
  agents
    .runMany(agent, [''], { concurrency: 1 })
    .subscribe(({ end }): agents.Outcome | undefined => end?.outcome);
  for await (const event of api.toAsyncIterable(run, { maxBuffered: 1 })) written.push(event);
}

export const status = (error: unknown): number | core.Step | undefined =>
  error instanceof api.HttpError
    ? (error.retryAfter ?? error.status)
    : new core.StepstreamError('timeout', '').step;
export const rebuilt = new api.HttpError(new Response(), '');
