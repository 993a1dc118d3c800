import type { MonoTypeOperatorFunction } from 'rxjs';
import { checkCounts } from '../common/checks.js';
import { invalid } from '../common/errors.js';
import { readsLabels } from '../core/options.js';
import { Parser } from '../core/parser.js';
import type { Message, Model } from '../protocol/model.js';
import type { AgentEvent, RunState } from '../protocol/run.js';
import type { ParseOptions } from '../protocol/step.js';
import type { Tools } from '../protocol/tool.js';
import type { Guards } from '../tools/guards.js';
import { checkTools, listTools } from '../tools/lookup.js';

export type Language = 'en' | 'zh';

/** Replaces a default prompt, or builds on it. `tools` is the tools' description. */
export type Prompt = string | ((parts: { defaultPrompt: string; tools: string }) => string);

/** A model and a prompt for one part of an agent's work. */
export interface Role {
  /** Default: the agent's `model`. */
  model?: Model;
  prompt?: Prompt;
}

export interface AgentOptions extends ParseOptions {
  model: Model;
  tools?: Tools;
  /** The language of the default prompts. Default `'en'`. */
  language?: Language;
  /** The system prompt of a ReAct step. */
  prompt?: Prompt;
  /** Offer the tools through the provider's own tool calls. */
  nativeTools?: boolean;
  /** Take a reply with no label as the answer. Default: as `nativeTools`. */
  acceptUnlabelled?: boolean;
  guards?: Guards;
  /** The most tools to run at once. Default 8. */
  concurrency?: number;
  /** Steps in one ReAct loop. Default 8. */
  maxSteps?: number;
  /** Retries for each kind of mistake. Default 3. */
  maxRecoveries?: number;
  /** Stop when an action has given the same observation this many times. Default 3. */
  maxRepeats?: number;
  /** Stop when one tool has failed more often than this. Default 2. */
  maxToolFailures?: number;
  /** Characters of a tool's output that the model sees. Default 16,000. */
  maxObservationLength?: number;
  /** Show the model only this many of the latest rounds. Default: all. */
  maxRounds?: number;
  /** Milliseconds for the whole run. */
  deadline?: number;
  /** Asked after each step that gave no answer. */
  stopWhen?: (state: RunState) => boolean | Promise<boolean>;
  /** Operators applied to every run, such as `logRun` and `traceRun`. */
  observers?: readonly MonoTypeOperatorFunction<AgentEvent>[];
}

export interface RunOptions {
  /** Ends the run with the outcome `'aborted'`. */
  signal?: AbortSignal;
  /** Earlier turns of the chat. */
  history?: readonly Message[];
  /** Handed to tools and guards. Default: a new empty object. */
  context?: unknown;
  /** Narrows the tools for this run. */
  allow?: readonly string[];
  /** Default: 32 random hex digits. */
  traceId?: string;
}

export function checkAgentOptions(options: AgentOptions): void {
  if (typeof options?.model !== 'function') throw invalid('An agent needs a model');
  const { language = 'en', maxSteps, maxRepeats, maxObservationLength, maxRounds, deadline } = options;
  if (language !== 'en' && language !== 'zh') throw invalid('language must be en or zh');
  if (deadline !== undefined && !(deadline > 0))
    throw invalid('deadline must be a positive number of milliseconds');
  checkCounts({ concurrency: options.concurrency, maxSteps, maxRepeats, maxObservationLength, maxRounds }, 1);
  checkCounts({ maxRecoveries: options.maxRecoveries, maxToolFailures: options.maxToolFailures }, 0);
  new Parser(undefined, options).end();
  checkTools(options.tools ?? {});
  if (
    !readsLabels(options) &&
    !options.dialect &&
    !options.nativeTools &&
    listTools(options.tools ?? {}).length
  ) {
    throw invalid('With neither labels nor nativeTools, the model needs a dialect to call its tools');
  }
}

export function resolvePrompt(prompt: Prompt | undefined, defaultPrompt: string, tools: string): string {
  return typeof prompt === 'function' ? prompt({ defaultPrompt, tools }) : (prompt ?? defaultPrompt);
}
