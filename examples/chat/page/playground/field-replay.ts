import { fromJSONSchema } from 'stepstream/adapters';
import {
  createReader,
  type FieldEvent,
  type Format,
  jsonFormat,
  labelFormat,
  type Path,
  type ReadResult,
  tagFormat,
  type TagOptions,
} from 'stepstream/formats';
import { chunkSizeOf, type Form, readJson } from './form.js';

const MAX_SHOWN = 200;

export interface ReadyField {
  name: string;
  value: unknown;
  /** The offset of the character that made it ready, or the text's length if only its end did. */
  offset: number;
}

/** A text, read in one of the formats that an app asks a model for. */
export interface FieldReplay {
  text: string;
  size: number;
  format?: Format;
  /** The first of the fields that were ready, and the number of them all. */
  fields: ReadyField[];
  count: number;
  result?: ReadResult;
  error?: string;
}

/** JSON as it is, or else the items between commas. */
function readList(text: string, name: string, entryOf: (item: string) => [string, unknown]): unknown {
  if (/^\s*\{/.test(text)) return readJson(text, name);
  const items = /^\s*\[\s*"/.test(text)
    ? (readJson(text, name) as unknown[]).map(String)
    : text.split(/[,\n]/);
  return Object.fromEntries(items.flatMap((item) => (item.trim() ? [entryOf(item.trim())] : [])));
}

function readTags(text: string): Record<string, TagOptions> {
  const tags = readList(text, 'tags are', (name) => [name.replace(/^<|>$/g, ''), {}]) as object;
  const withFormat = ([name, tag]: [string, { json?: object | null; body?: unknown } | null]): [
    string,
    unknown,
  ] => {
    if (tag?.body !== undefined) throw new Error('Give the schema of a JSON body as "json", not "body"');
    if (tag?.json === undefined) return [name, tag];
    const { json, ...rest } = tag;
    return [name, { ...rest, body: jsonFormat(json === null ? undefined : fromJSONSchema(json)) }];
  };
  return Object.fromEntries(Object.entries(tags).map(withFormat)) as Record<string, TagOptions>;
}

function formatOf({ format, schema, tags, fields }: Form): Format {
  if (format === 'tagFormat') return tagFormat(readTags(tags));
  const checked = schema.trim() ? fromJSONSchema(readJson(schema, 'schema is') as object) : undefined;
  if (format === 'jsonFormat') return jsonFormat(checked);
  const labels = readList(fields, 'labels are', (label) => [label.replace(/:$/, '').toLowerCase(), label]);
  return labelFormat(labels as Record<string, string>, checked);
}

/** A tag is known by its name, and anything else by its path. */
function nameOf(path: Path, value: unknown, { format }: Form): string {
  const tag = format === 'tagFormat' && (value as { tag?: unknown } | null)?.tag;
  if (typeof tag === 'string') return `${path.join('.')} <${tag}>`;
  return path.length ? path.join('.') : 'The whole value';
}

export function replayFields(form: Form): FieldReplay {
  const { text } = form;
  const replay: FieldReplay = { text, size: 1, fields: [], count: 0 };
  let offset = 0;
  const record = (event: FieldEvent): void => {
    if (event.type === 'fieldsCancelled') Object.assign(replay, { fields: [], count: 0 });
    if (event.type === 'fieldReady' && replay.count++ < MAX_SHOWN)
      replay.fields.push({ name: nameOf(event.path, event.value, form), value: event.value, offset });
  };
  try {
    replay.size = chunkSizeOf(form);
    const reader = createReader((replay.format = formatOf(form)), record);
    if (!text.trim()) return replay;
    // Chunks change no event, and single characters show just where each is decided.
    for (; offset < text.length; offset++) reader.push(text[offset]!);
    replay.result = reader.end();
  } catch (error) {
    replay.error = (error as Error).message;
  }
  return replay;
}

/** The value that a reader has after this much of the text. */
export function valueAfter({ text, format, result }: FieldReplay, length: number): unknown {
  if (length === text.length) return result!.ok ? result!.value : result!.partial;
  const reader = createReader(format!);
  reader.push(text.slice(0, length));
  return reader.value;
}
