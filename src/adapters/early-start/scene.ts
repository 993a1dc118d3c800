import { isSame } from './sameness.js';

/** Reads one thing from the parameters of the framework's own call. */
type Reading<Params> = (params: Params) => unknown;

/**
 * What an early call is given in place of the framework's context. It lends what is known, to be checked against the
 * framework's later, and drops a call that reaches for anything else.
 */
export class Scene<Params extends unknown[] = unknown[]> {
  /** The provider's id for the call, if it gave one. */
  readonly id: string | undefined;
  readonly context: unknown;
  readonly #controller = new AbortController();
  readonly #assumptions: ((params: Params) => boolean)[] = [];
  #params: Params | undefined;
  #isDropped = false;

  constructor(id: string | undefined, context: unknown) {
    this.id = id;
    this.context = context;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Nothing that the call gives may be used. */
  get isDropped(): boolean {
    return this.#isDropped;
  }

  readonly drop = (): void => {
    this.#isDropped = true;
    this.abort(new DOMException('The early call was dropped', 'AbortError'));
  };

  /** Passes on the framework's own abort, which the tool may answer as it likes. */
  abort(reason: unknown): void {
    this.#controller.abort(reason);
  }

  /** The drop comes first, since the tool may catch what is thrown. */
  readonly refuse = (): never => {
    this.drop();
    throw this.signal.reason;
  };

  /** The call is of use only if this holds of the framework's parameters. */
  assume(holds: (params: Params) => boolean): void {
    this.#assumptions.push(holds);
  }

  /** Gives `value`, which must turn out to be the framework's. Undefined is not known. */
  lend(value: unknown, actual: Reading<Params>): unknown {
    if (this.#params) return actual(this.#params);
    if (value === undefined) this.refuse();
    this.assume((params) => isSame(value, actual(params)));
    return value;
  }

  /** Whether the call has seen nothing but what it would have with these parameters. */
  fits(params: Params): boolean {
    return !this.#isDropped && this.#assumptions.every((holds) => holds(params));
  }

  /** The framework has come to the call, so from now on it can see the real thing. */
  join(params: Params): void {
    this.#params = params;
  }

  /** An object that has only what is `known`, and after the join also the fields of the `actual` one. */
  standIn(known: object = {}, actual?: Reading<Params>): object {
    const { refuse } = this;
    return new Proxy(known, {
      get: (_known, key): unknown => {
        if (Object.hasOwn(known, key)) return Reflect.get(known, key);
        if (!actual || !this.#params) return refuse();
        const real = actual(this.#params) as object;
        const field: unknown = Reflect.get(real, key);
        return typeof field === 'function' ? field.bind(real) : field;
      },
      has: (_known, key) => Object.hasOwn(known, key) || refuse(),
      ownKeys: refuse,
      getOwnPropertyDescriptor: refuse,
      set: (_known, key, value) => (Object.hasOwn(known, key) ? Reflect.set(known, key, value) : refuse()),
    });
  }

  /** `standIn`, with answers to a framework's private symbols, which only their descriptions tell apart. */
  withSymbols(standIn: object, valueOf: (description: string) => unknown): object {
    const get = (_target: object, key: string | symbol): unknown =>
      typeof key === 'string' ? Reflect.get(standIn, key) : valueOf(key.description ?? '');
    return new Proxy({}, { get, has: this.refuse, ownKeys: this.refuse });
  }

  /**
   * A context for a framework that copies it before the tool sees it: the `known` fields, and a stand-in for each of the
   * `unknown` ones. Reading any other field of a copy would go unseen, so the `actual` context must have no other.
   */
  copyable<Known extends object>(known: Known, unknown: string[], actual: Reading<Params>): Known {
    const fields = { ...Object.fromEntries(unknown.map((name) => [name, this.standIn()])), ...known };
    this.assume((params) =>
      Object.entries(actual(params) ?? {}).every(([name, field]) => field === undefined || name in fields),
    );
    return fields;
  }
}
