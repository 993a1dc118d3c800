import { randomHex } from '../common/hash.js';

/** A place in a run's frames: just after the frame numbered `after`. */
export interface Position {
  run: string;
  after: number;
}

export function newRunId(): string {
  return randomHex(8);
}

/** The line that gives a frame its id. */
export function idLine(run: string, frame: number): string {
  return `id: ${run}.${frame}\n`;
}

export function readEventId(id: string): Position | undefined {
  const [, run, frame] = /^([\da-f]{16})\.(\d{1,15})$/.exec(id) ?? [];
  return run ? { run, after: Number(frame) } : undefined;
}
