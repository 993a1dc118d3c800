import type { Message } from '../../protocol/model.js';
import type { ResolvedTool, ToolTable } from '../../tools/tool-table.js';

/** A call that the model may be about to make. */
export interface Guess {
  action: string;
  /** The text that the model would write, or a value for its JSON. */
  input?: unknown;
}

/** Gives the guesses for one request, the likeliest first. `messages` is a copy. */
export type Guesser<Context = unknown> = (request: {
  messages: Message[];
  context: Context;
  signal: AbortSignal;
}) => readonly Guess[] | undefined | PromiseLike<readonly Guess[] | undefined>;

export interface WrittenCall {
  action: string;
  input: string | null;
}

/** The guesses for one reply, as more becomes known of it. */
export interface Forecast {
  atStart(): ReturnType<Guesser>;
  /** The model has written more text. */
  afterText?(text: string): Guess[];
  /** It has named a tool, and is writing its input. */
  afterName?(action: string): Guess[];
  /** It has written these calls, and may write more. */
  afterCalls?(calls: WrittenCall[]): Guess[];
  /** One of this forecast's guesses has a result. */
  afterResult?(guess: Guess, observation: string): Guess[];
  /** The reply is whole. */
  learn?(calls: WrittenCall[]): void;
}

/** Makes the forecasts of one loop. */
export interface Forecaster {
  forecast(messages: readonly Message[], tools: ToolTable): Forecast;
  /** A guess ran, and was not used. */
  noteWaste?(): void;
}

export function isGuessable(tool: ResolvedTool): boolean {
  const { sideEffects, sensitive, runsOnClient, isAgent, prefetch = true } = tool;
  return prefetch && !sideEffects && !sensitive && !runsOnClient && !isAgent;
}
