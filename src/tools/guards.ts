import { rejection } from '../common/errors.js';
import type { ToolCall } from '../protocol/tool.js';

export interface ActionRequest extends ToolCall {
  action: string;
  input: string | null;
  /** What the tool would receive. Not yet known to `filter`. */
  args?: unknown;
}

/** Only `true` lets the action through. A string refuses it and tells the model why. */
export type Guard<Request = ActionRequest> = (
  request: Request,
) => boolean | string | Promise<boolean | string>;

/** Checks that all pass, in this order, before a tool starts. */
export interface Guards<Request = ActionRequest> {
  /** The names of the tools that may run. Default: all. */
  allow?: readonly string[];
  /** The most characters of input. */
  maxInputLength?: number;
  /** Sees the input as written, before it is parsed. */
  filter?: Guard<Request>;
  /** Sees the parsed arguments. */
  validate?: Guard<Request>;
  /** Asked about `sensitive` tools, which without it are refused, or pause a run of `createAgent`. */
  confirm?: Guard<Request>;
}

export function checkLimits(
  { action, input }: ActionRequest,
  { allow, maxInputLength = Infinity }: Guards,
): void {
  if (allow && !allow.includes(action)) throw rejection(`Tool '${action}' is not allowed in this run`);
  if (input && input.length > maxInputLength) {
    throw rejection(`The input has ${input.length} characters, and the limit is ${maxInputLength}`);
  }
}

export async function ask(guard: Guard, request: ActionRequest, defaultReason: string): Promise<void> {
  request.signal.throwIfAborted();
  let verdict: boolean | string;
  try {
    verdict = await guard(request);
  } catch (error) {
    throw rejection('The action could not be checked', error);
  }
  if (verdict !== true) throw rejection(verdict || defaultReason);
}
