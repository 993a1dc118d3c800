export interface Range {
  start: number;
  end: number;
}

const GRAPHEMES = new Intl.Segmenter();
const KEPT_AT_EACH_END = 200;

/** Widens a range so that it cuts no character in two, however many code points that has. */
export function wholeCharacters(text: string, { start, end }: Range): Range {
  const segments = GRAPHEMES.segment(text);
  const last = segments.containing(end - 1);
  return {
    start: segments.containing(start)?.index ?? text.length,
    end: last ? last.index + last.segment.length : Math.min(end, text.length),
  };
}

/** Both ends of a long text, since laying out 200 kB of it is what takes time. */
export function shorten(text: string): string {
  if (text.length < 3 * KEPT_AT_EACH_END) return text;
  const { start, end } = wholeCharacters(text, {
    start: KEPT_AT_EACH_END,
    end: text.length - KEPT_AT_EACH_END,
  });
  return `${text.slice(0, start)} … (${end - start} characters left out) … ${text.slice(end)}`;
}

export function counted(count: number, noun: string): string {
  return `${count || 'no'} ${noun}${count === 1 ? '' : 's'}`;
}
