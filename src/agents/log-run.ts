import { defer, type MonoTypeOperatorFunction, tap } from 'rxjs';
import { toError } from '../common/errors.js';
import { redactKeys } from '../common/redact.js';
import type { AgentEvent } from '../protocol/run.js';

export interface LogRecord {
  /** ISO 8601. */
  timestamp: string;
  traceId: string;
  phase: 'thought' | 'action' | 'observation' | 'answer' | 'end';
  iteration: number;
  tool: string | null;
  /** The model's reply as written, or the tool's output or error message. */
  raw: string;
  parsed: unknown;
}

/** Writes a record for each phase of each step, and one for the run's end. */
export function logRun(write: (record: LogRecord) => void): MonoTypeOperatorFunction<AgentEvent> {
  return (source) =>
    defer(() => {
      let traceId = '';
      let iteration = 0;
      let reply: string | undefined;
      /** A tool can end before its step settles, but is logged after it. */
      let early: LogRecord | undefined;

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
        if (early) write(early);
        early = undefined;
      };
      const observe = (tool: string, raw: string, success: boolean): void => {
        early = record('observation', tool, raw, { success });
        if (reply !== undefined) flush();
      };
      const end = (raw: string, outcome: string): void => {
        flush();
        write(record('end', null, raw, { outcome }));
      };

      const next = (event: AgentEvent): void => {
        if (event.type === 'runStart') traceId = event.traceId;
        else if (event.type === 'stepStart') [iteration, reply] = [event.iteration, undefined];
        else if (event.type === 'modelReply') reply = event.text;
        else if (event.type === 'toolResult') observe(event.action, event.observation, true);
        else if (event.type === 'toolError') observe(event.action, redactKeys(event.error.message), false);
        else if (event.type === 'runEnd') end(event.answer ?? '', event.outcome);
        else if (event.type === 'settled') {
          const { thought, action, action_input: input, final_answer: answer } = event.step;
          const raw = reply ?? '';
          write(record('thought', null, raw, thought));
          if (action !== null) write(record('action', action, raw, { action, input }));
          if (answer !== null) write(record('answer', null, raw, answer));
          flush();
        }
      };

      return source.pipe(
        tap({
          next,
          error: (error: unknown) => end(redactKeys(toError(error).message), 'error'),
          unsubscribe: () => end('', 'aborted'),
        }),
      );
    });
}
