import { defer, tap } from 'rxjs';
import { callSafely, warn } from '../common/callbacks.js';
import { toError } from '../common/errors.js';
import { redactKeys } from '../common/redact.js';
import type { RunEvent, RunObserver } from '../protocol/run.js';

export interface LogRecord {
  /** ISO 8601. */
  timestamp: string;
  traceId: string;
  phase: 'thought' | 'action' | 'observation' | 'answer' | 'guess' | 'end';
  iteration: number;
  tool: string | null;
  /** The call's id. */
  id?: string;
  /** The model's reply as written, or the tool's output or error message. */
  raw: string;
  parsed: unknown;
}

/** Writes a record for each phase of each step, and one for the run's end. */
export function logRun(writeRecord: (record: LogRecord) => unknown): RunObserver {
  const write = (record: LogRecord): void =>
    callSafely(
      () => writeRecord(record),
      (error) => warn(`A log record could not be written: ${toError(error).message}`),
    );
  return (source) =>
    defer(() => {
      let traceId = '';
      let iteration = 0;
      let reply: string | undefined;
      /** A tool can end before its step settles, but is logged after it. */
      const early: LogRecord[] = [];

      const record = (
        phase: LogRecord['phase'],
        tool: string | null,
        raw: string,
        parsed: unknown,
      ): LogRecord => ({
        timestamp: new Date().toISOString(),
        traceId,
        phase,
        iteration,
        tool,
        raw,
        parsed,
      });
      const flush = (): void => {
        early.splice(0).forEach(write);
      };
      const observe = (call: { id: string; action: string }, raw: string, success: boolean): void => {
        early.push({ ...record('observation', call.action, raw, { success }), id: call.id });
        if (reply !== undefined) flush();
      };
      const end = (raw: string, outcome: string): void => {
        flush();
        write(record('end', null, raw, { outcome }));
      };

      const next = (event: RunEvent): void => {
        if (event.type === 'runStart') [traceId, reply] = [event.traceId, ''];
        else if (event.type === 'stepStart') [iteration, reply] = [event.iteration, undefined];
        else if (event.type === 'modelReply') reply = event.text;
        else if (event.type === 'toolResult') observe(event, event.observation, true);
        else if (event.type === 'toolError') observe(event, redactKeys(event.error.message), false);
        else if (event.type === 'runEnd') end(event.answer ?? '', event.outcome);
        else if (event.type === 'guessEnd') {
          const { id, action, input, outcome, ms } = event;
          write({ ...record('guess', action, input ?? '', { outcome, ms }), id });
        } else if (event.type === 'settled') {
          const { thought, final_answer: answer } = event.step;
          const raw = reply ?? '';
          write(record('thought', null, raw, thought));
          for (const call of event.actions) {
            write({
              ...record('action', call.action, raw, { action: call.action, input: call.input }),
              id: call.id,
            });
          }
          if (answer !== null) write(record('answer', null, raw, answer));
          flush();
        }
      };

      return source.pipe(
        tap({
          next: (event) => next(event),
          error: (error: unknown) => end(redactKeys(toError(error).message), 'error'),
          unsubscribe: () => end('', 'aborted'),
        }),
      );
    });
}
