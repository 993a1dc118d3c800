import { definitionOf } from './definition.js';
import { FieldReader } from './field-reader.js';
import type { FieldAt, PathAt, ValidSelector } from './selectors.js';
import type { DeepPartial, FieldEvent, Format, FormatTypes, Path, ReadResult } from './types.js';

type Handler<Value, At = Path> = (value: Value, path: At) => void;

export type ResultOf<Types extends FormatTypes> = ReadResult<Types['output'], Types['partial']>;

interface ReaderBase<Types extends FormatTypes> {
  /** The value so far. It never changes once it has been read, and shares its finished branches with the next. */
  readonly value: Types['partial'] | undefined;
  push(chunk: string): void;
  /** Reads what is new in the text so far, and starts again if the old text has changed. */
  update(textSoFar: string): void;
  end(): ResultOf<Types>;
}

/** A selector is a path with dots, in which `*` is any key or index, and `''` is the whole. */
interface PathSelectors<Fields> {
  /** A field is whole, and has the type, the required keys and the enum that the schema gives it. */
  on<Selector extends string>(
    selector: ValidSelector<Fields, Selector>,
    handler: Handler<FieldAt<Fields, Selector>, PathAt<Fields, Selector>>,
  ): this;
  /** An object, a list or a string that streams has begun. */
  onStart<Selector extends string>(
    selector: ValidSelector<Fields, Selector, object | string>,
    handler: Handler<DeepPartial<FieldAt<Fields, Selector>>, PathAt<Fields, Selector>>,
  ): this;
  /** A string has grown by this text. */
  onText<Selector extends string>(
    selector: ValidSelector<Fields, Selector, string>,
    handler: Handler<string, PathAt<Fields, Selector>>,
  ): this;
  isReady<Selector extends string>(selector: ValidSelector<Fields, Selector> | Path): boolean;
}

/** A selector is a tag's name, at any depth. */
interface TagSelectors<Tags extends NonNullable<FormatTypes['tags']>> {
  /** A tag has closed. */
  on<Name extends keyof Tags & string>(name: Name, handler: Handler<Tags[Name]['closed']>): this;
  /** A tag has opened, with its attributes. */
  onStart<Name extends keyof Tags & string>(name: Name, handler: Handler<Tags[Name]['open']>): this;
  /** A tag's body, or with `''` the prose, has grown by this text. */
  onText(name: (keyof Tags & string) | '', handler: Handler<string>): this;
  /** Whether the tag at this path, or some tag of this name, has closed. */
  isReady(selector: (keyof Tags & string) | `${number}${string}` | '' | Path): boolean;
}

export type Reader<Types extends FormatTypes = FormatTypes> = ReaderBase<Types> &
  (Types extends { tags: infer Tags extends NonNullable<FormatTypes['tags']> }
    ? TagSelectors<Tags>
    : PathSelectors<Types['fields']>);

/** Reads one text in a format, as it streams. */
export function createReader<Types extends FormatTypes>(
  format: Format<Types>,
  listener?: (event: FieldEvent) => void,
): Reader<Types> {
  return new FieldReader(definitionOf(format), listener) as unknown as Reader<Types>;
}

/** The result for a whole text, which is what a reader gives however that text is cut. */
export function read<Types extends FormatTypes>(text: string, format: Format<Types>): ResultOf<Types> {
  const reader = createReader(format);
  reader.push(text);
  return reader.end();
}
