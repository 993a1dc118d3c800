import type { ReactNode } from 'react';
import type { Problem } from 'stepstream/core';
import type { FormatProblem } from 'stepstream/formats';
import { counted, type Range, wholeCharacters } from './text.js';

const EXCERPT_LENGTH = 60;

export type Mark = (range: Range) => void;
export type Fit = (text: string) => string;

export function toJson(value: unknown, fit: Fit, indent?: number): string {
  return JSON.stringify(
    value,
    (_key, field: unknown) => (typeof field === 'string' ? fit(field) : field),
    indent,
  );
}

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

/** The rest of the line from an offset. The end of the text is shown by what comes before it. */
function excerptAt(text: string, offset: number): Range {
  const last = text.trimEnd().length;
  const start =
    offset < last ? offset : Math.max(text.lastIndexOf('\n', last - 1) + 1, last - EXCERPT_LENGTH);
  const [line] = text.slice(start, start + EXCERPT_LENGTH).split('\n', 1);
  return wholeCharacters(text, { start, end: start + line!.length });
}

export function ProblemView({
  problem,
  text,
  mark,
}: {
  problem: Problem | FormatProblem;
  text: string;
  mark: Mark;
}): ReactNode {
  const { start, end } = excerptAt(text, problem.offset);
  return (
    <button className="card notice place problem" onClick={() => mark({ start, end })}>
      <span>
        <code>{problem.code}</code> on line {lineAt(text, start)}: {problem.message}
      </span>
      <samp>{text.slice(start, end)}</samp>
    </button>
  );
}

/** What to mark for the character that made something ready, and when that was, in words. */
export function placeOf(text: string, offset = text.length): { range: Range; when: string } {
  if (offset === text.length)
    return { range: excerptAt(text, text.length), when: 'only when the text ended.' };
  const when = `by line ${lineAt(text, offset)}, with ${counted(text.length - offset - 1, 'character')} still to come.`;
  return { range: wholeCharacters(text, { start: offset, end: offset + 1 }), when };
}
