import { invalid, rejection } from '../common/errors.js';
import { isRecord, toJson } from '../core/json/values.js';

type Status = 'not-applicable' | 'approved' | 'denied' | 'user-approval';
type Verdict = Status | { type: Status; reason?: string } | undefined;

/** The `toolApproval` option of AI SDK 7's calls: a verdict or a function for each tool, or one function for all. */
export type ToolApproval =
  | ((call: never) => unknown)
  | Readonly<Record<string, Verdict | ((input: never, options: never) => unknown)>>;

function statusOf(verdict: unknown): unknown {
  return isRecord(verdict) ? verdict['type'] : (verdict ?? 'not-applicable');
}

/** Whether this verdict, or this function for one, lets every call through. */
export function allowsAll(rule: unknown): boolean {
  return statusOf(rule) === 'approved' || statusOf(rule) === 'not-applicable';
}

/** Whether a person must decide. It throws for a call that is denied, and for a verdict that is none. */
export function needsPerson(name: string, verdict: unknown): boolean {
  if (allowsAll(verdict)) return false;
  if (statusOf(verdict) === 'user-approval') return true;
  if (statusOf(verdict) !== 'denied')
    throw invalid(`The toolApproval of '${name}' is no approval status: ${toJson(verdict)}`);
  throw rejection((verdict as { reason?: string }).reason || `The use of '${name}' was denied`);
}
