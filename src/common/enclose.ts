type Enclosure = <Result>(work: () => Result) => Result;

let enclosures: Enclosure[] | undefined;

/** Emits the event that announces some work, and then does the work inside whatever its listeners asked for. */
export function announce<Result>(emit: () => void, work: () => Result): Result {
  const outer = enclosures;
  const own: Enclosure[] = (enclosures = []);
  try {
    emit();
  } finally {
    enclosures = outer;
  }
  return own.reduceRight((inner, around) => () => around(inner), work)();
}

/** For a listener of `toolStart` or `modelStart`: has that work begin inside `around`, as a span's context needs. */
export function enclose(around: Enclosure): void {
  enclosures?.push(around);
}
