import { styleText } from 'node:util';

export type Colour = Parameters<typeof styleText>[0];

/** Control characters, line breaks and tabs aside, and the marks that reorder a line. */
const UNSAFE = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Text that a terminal shows and does not obey. The escapes are JSON's, so JSON stays valid. */
function inert(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function print(text: string, colour?: Colour): void {
  process.stdout.write(colour ? styleText(colour, inert(text), { stream: process.stdout }) : inert(text));
}

export function printJson(value: unknown, indent?: number): void {
  const withErrors = (_key: string, field: unknown): unknown =>
    field instanceof Error ? { code: (field as { code?: unknown }).code, message: field.message } : field;
  print(`${JSON.stringify(value, withErrors, indent)}\n`);
}

/** For what is not the command's result. */
export function tell(message: string): void {
  process.stderr.write(`${inert(message)}\n`);
}

/** Ends the process if output fails: silently with `closedCode` if its reader has gone, or else with the cause. */
export function exitOnLostOutput(closedCode: number): void {
  process.stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
    if (code !== 'EPIPE') tell(`error: Cannot write the output: ${message.split(', ', 1)[0]}`);
    process.exit(code === 'EPIPE' ? closedCode : 1);
  });
  // With nowhere to complain, the exit code is all that is left.
  process.stderr.on('error', () => {});
}
