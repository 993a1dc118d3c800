import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { MonoTypeOperatorFunction } from 'rxjs';
import { checkCounts, checkKeys } from '../common/checks.js';
import { invalid } from '../common/errors.js';
import type { Format, FormatTypes } from '../core/formats/types.js';
import { PARSE_OPTIONS, readsLabels } from '../core/options.js';
import { Parser } from '../core/parser.js';
import { compileRules } from '../operators/replace/replacer.js';
import type { ReplaceRule } from '../operators/replace/rules.js';
import type { Message, Model } from '../protocol/model.js';
import type { Checkpoint, RunEvent, RunState } from '../protocol/run.js';
import type { ParseOptions } from '../protocol/step.js';
import type { ActionRequest, Guard, ToolCallWith, Tools } from '../protocol/tool.js';
import { checkGuards, GUARDS, type Guards } from '../tools/guards.js';
import { toolTable } from '../tools/tool-table.js';
import type { BeforeStep } from './before-step.js';
import type { Guesser } from './prefetch/forecast.js';
import type { Habits } from './prefetch/habits.js';

export type { Checkpoint };

export const DEFAULT_MAX_REPEATS = 3;

export type Language = 'en' | 'zh';

/** A schema stands for `jsonFormat(schema)`. */
export type OutputOption<Output> =
  StandardSchemaV1<unknown, Output> | Format<FormatTypes & { output: Output }>;

/** Replaces a default prompt, or builds on it. `tools` is the tools' description. */
export type Prompt = string | ((parts: { defaultPrompt: string; tools: string }) => string);

/** A model and a prompt for one part of an agent's work. */
export interface Role {
  /** Default: the agent's `model`. */
  model?: Model;
  prompt?: Prompt;
}

export interface AgentOptions<Context = unknown, Output = unknown> extends ParseOptions {
  model: Model;
  /** For logs and spans. */
  name?: string;
  /** What the model is told about its job. */
  instructions?: string;
  tools?: Tools<ToolCallWith<Context>>;
  /** What holds for the tools that do not say. Default true. */
  sideEffects?: boolean;
  /** A format, or any Standard Schema, which asks for JSON that fits it. */
  output?: OutputOption<Output>;
  /** The language of the default prompts. Default `'en'`. */
  language?: Language;
  /** Replaces our own part of a step's system prompt. */
  prompt?: Prompt;
  /** Offer the tools through the provider's own tool calls. */
  nativeTools?: boolean;
  /** Take a reply with no label as the answer. Default: as `nativeTools`. */
  acceptUnlabelled?: boolean;
  guards?: Guards<ActionRequest & { context: Context }>;
  /** Replaced in all that the model writes for people. Tools' inputs and results are left alone. */
  redact?: readonly ReplaceRule[];
  /** Changes one request. In a list, each sees what those before it changed. */
  beforeStep?: BeforeStep<Context> | readonly BeforeStep<Context>[];
  /** Starts likely calls to tools that only read, before the model asks: `habits()`, or your own guesses. */
  prefetch?: Habits | Guesser<Context>;
  /** The most tools to run at once. Default 8. */
  concurrency?: number;
  /** Steps in one ReAct loop. Default 20. */
  maxSteps?: number;
  /** Retries for each kind of mistake. Default 3. */
  maxRecoveries?: number;
  /** Stop when a call has been repeated this many times with no progress in between. Default 3. */
  maxRepeats?: number;
  /** Stop when one tool has failed more often than this with no progress in between. Default 2. */
  maxToolFailures?: number;
  /** Characters of a tool's output that the model sees. Default 16,000. */
  maxObservationLength?: number;
  /** Show the model at most this many of the latest rounds. Default: all. */
  maxRounds?: number;
  /** Milliseconds for the whole run. */
  deadline?: number;
  /** Asked after each step that gave no answer. */
  stopWhen?: (state: RunState) => boolean | Promise<boolean>;
  /** Operators applied to every run, such as `logRun` and `traceRun`. */
  observers?: readonly MonoTypeOperatorFunction<RunEvent<NoInfer<Output>>>[];
}

export interface RunOptions<Context = unknown> {
  /** Ends the run with the outcome `'aborted'`. */
  signal?: AbortSignal;
  /** Earlier turns of the chat. */
  history?: readonly Message[];
  /** Handed to tools and guards. Default: a new empty object. */
  context?: Context;
  /** Narrows the tools for this run. */
  allow?: readonly string[];
  /** Further tools for this run. None takes the place of the agent's own. */
  tools?: Tools;
  /** Decides on sensitive calls if the agent has no `confirm` guard, so that the run does not pause for them. */
  confirm?: Guard;
  /** Whose lessons Reflexion reads and writes. */
  scope?: string;
  /** Awaited before each side effect, and called after it and after each round. If it fails, so does the run. */
  checkpoint?: (checkpoint: Checkpoint) => unknown;
  /** Default: 32 random hex digits. */
  traceId?: string;
  /** Names the conversation in `runStart` and in spans. A chat handler gives the chat's id. */
  conversationId?: string;
  /** Given by `agentTool`, so that a sub-agent and its parent keep one log of side effects. */
  sideEffectLog?: object;
  /** Given by `agentTool`, so that a parent's `redact` rules cover its sub-agent. */
  redactor?: object;
}

// prettier-ignore
const AGENT_OPTIONS = [
  'model', 'name', 'instructions', 'tools', 'sideEffects', 'output', 'language', 'prompt', 'nativeTools',
  'acceptUnlabelled', 'guards', 'beforeStep', 'prefetch', 'concurrency', 'maxSteps', 'maxRecoveries', 'maxRepeats',
  'maxToolFailures', 'maxObservationLength', 'maxRounds', 'deadline', 'stopWhen', 'observers', 'redact', ...PARSE_OPTIONS,
] satisfies (keyof AgentOptions)[];

// prettier-ignore
export const RESUME_OPTIONS = [
  'signal', 'context', 'allow', 'tools', 'confirm', 'scope', 'checkpoint', 'traceId', 'conversationId', 'sideEffectLog',
  'redactor',
] satisfies (keyof RunOptions)[];

/** `more` are the options that this kind of agent adds. */
export function checkAgentOptions(options: AgentOptions, owner: string, more: readonly string[] = []): void {
  if (typeof options?.model !== 'function') throw invalid('An agent needs a model');
  checkKeys(options, [...AGENT_OPTIONS, ...more], owner);
  const { language = 'en', guards = {}, beforeStep = [], instructions = '', deadline } = options;
  checkKeys(guards, GUARDS, 'guards');
  checkGuards(guards as Guards);
  if (language !== 'en' && language !== 'zh') throw invalid('language must be en or zh');
  if (typeof instructions !== 'string')
    throw invalid('instructions must be text. To vary them, use beforeStep');
  if ([beforeStep].flat().some((hook) => typeof hook !== 'function'))
    throw invalid('beforeStep must be a function, or a list of them');
  const { prefetch } = options;
  if (prefetch !== undefined && typeof prefetch !== 'function' && typeof prefetch?.forecaster !== 'function')
    throw invalid('prefetch must be habits(), habits(saved) or a function');
  if (deadline !== undefined && !(deadline > 0))
    throw invalid('deadline must be a positive number of milliseconds');
  const { concurrency, maxSteps, maxRepeats, maxObservationLength, maxRounds } = options;
  checkCounts({ concurrency, maxSteps, maxRepeats, maxObservationLength, maxRounds }, 1);
  checkCounts({ maxRecoveries: options.maxRecoveries, maxToolFailures: options.maxToolFailures }, 0);
  if (options.redact !== undefined) compileRules(options.redact, 'redact');
  new Parser(undefined, options).end();
  const hasTools = toolTable(options.tools ?? {}, options.sideEffects).size > 0;
  if (hasTools && !readsLabels(options) && !options.dialect && !options.nativeTools)
    throw invalid('With neither labels nor nativeTools, the model needs a dialect to call its tools');
}

export function checkRoles(roles: Record<string, Role | undefined>): void {
  for (const [name, role = {}] of Object.entries(roles)) {
    if (typeof role !== 'object') throw invalid(`${name} must be { model, prompt }`);
    checkKeys(role, ['model', 'prompt'], name);
  }
}

export function resolvePrompt(prompt: Prompt | undefined, defaultPrompt: string, tools: string): string {
  return typeof prompt === 'function' ? prompt({ defaultPrompt, tools }) : (prompt ?? defaultPrompt);
}

export function paragraphs(...texts: (string | false | undefined)[]): string {
  return texts.filter(Boolean).join('\n\n');
}
