/** Redacts one text as it streams. Each method gives the text that can go out. */
export interface FieldReplacer {
  push(chunk: string): string;
  /** The text has ended, or something else has begun. More may still be pushed. */
  interrupt(): string;
}

export function replaceWhole(replacer: FieldReplacer, text: string): string {
  return replacer.push(text) + replacer.interrupt();
}
