import { randomHex } from '../common/hash.js';

/** A place in a run's frames. */
export interface Position {
  run: string;
  /** An offset in the run's `FrameLog`. */
  after: number;
  /** The id is from an earlier release, and `after` counts frames. */
  countsFrames: boolean;
}

export function newRunId(): string {
  return randomHex(8);
}

/** A frame's id is this, and then the offset of the frame's end. */
export function eventIdPrefix(run: string): string {
  return `${run}-`;
}

export function readEventId(id: string): Position | undefined {
  const [, run, separator, after] = /^([\da-f]{16})([-.])(\d{1,15})$/.exec(id) ?? [];
  return run ? { run, after: Number(after), countsFrames: separator === '.' } : undefined;
}
