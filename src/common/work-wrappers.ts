type Wrapper = <Result>(work: () => Result) => Result;

let wrappers: Wrapper[] | undefined;

/** Emits the event that announces some work, and then does the work inside whatever its listeners asked for. */
export function emitThenRun<Result>(emit: () => void, work: () => Result): Result {
  const outer = wrappers;
  const own: Wrapper[] = (wrappers = []);
  try {
    emit();
  } finally {
    wrappers = outer;
  }
  return own.reduceRight((inner, around) => () => around(inner), work)();
}

/** For a listener of `toolStart` or `modelStart`: has that work begin inside `around`, as a span's context needs. */
export function wrapStartingWork(around: Wrapper): void {
  wrappers?.push(around);
}
