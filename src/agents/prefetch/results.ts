import { ANY_SHAPE } from '../../core/json/shape.js';
import { isRecord, parseJson } from '../../core/json/values.js';
import { ArgumentReader } from '../../tools/arguments/argument-reader.js';
import { MAX_VALUE_LENGTH, shapeOf, sourceOfValue, type Source, stemsOf, textOf } from './source.js';

const MAX_DEPTH = 6;
const MAX_ITEMS = 64;
const MAX_SOURCES = 128;
/** The most fields of an object that are told apart only by their order. */
const MAX_ALIKE = 4;
const LOOKS_LIKE_DATA = /[\d\s@]|^\p{Lu}/u;

const isScalar = (value: unknown): boolean => typeof value !== 'object' || value === null;

/** The object or array in a result, even one that was cut short. */
export function structureOf(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return undefined;
  const whole = parseJson(text);
  if (whole) return whole;
  const { fields } = new ArgumentReader(ANY_SHAPE);
  fields.push(text);
  return fields.value;
}

/** A key may be someone's data, and nothing tells which are. So one has a name only if all its words are the tools' own. */
export function keyNamer(vocabulary: ReadonlySet<string>): (key: string) => string {
  const names = new Map<string, string>();
  return (key) => {
    let name = names.get(key);
    if (name === undefined) {
      const stems = stemsOf(key);
      const isKnown = stems.length <= 4 && stems.every((stem) => vocabulary.has(stem));
      names.set(key, (name = isKnown ? stems.join('_') : ''));
    }
    return name;
  };
}

/** An object, whose fields go by name or else by shape, and each of its entries whose key looks like data. */
function sourcesInObject(
  entries: [string, unknown][],
  path: string,
  nameOf: (key: string) => string,
): Source[] {
  const sources: Source[] = [];
  const fields = new Map<string, string>();
  for (const [key, value] of entries) {
    const name = nameOf(key);
    const isList = name !== '' && Array.isArray(value) && value.every(isScalar);
    const text = isScalar(value) || isList ? textOf(value) : undefined;
    if (!name && key.length <= MAX_VALUE_LENGTH && LOOKS_LIKE_DATA.test(key)) {
      const entry = sourceOfValue(`${path}{${shapeOf(text ?? key)}}`, key);
      if (text) entry.fields.set('value', text);
      sources.push(entry);
    }
    if (!text) continue;
    let field = name || `<${shapeOf(text)}>`;
    for (let alike = 1; alike < MAX_ALIKE && fields.has(field); alike++) field += "'";
    if (!fields.has(field)) fields.set(field, text);
  }
  return [{ kind: path, fields }, ...sources];
}

/** Each object and list item of a result, known by its path. */
export function sourcesInResult(result: unknown, nameOf: (key: string) => string): Source[] {
  const sources: Source[] = [];
  // Breadth first, so that the limit costs the deepest values.
  const queue = [{ node: result, path: '$', depth: 0 }];
  for (const { node, path, depth } of queue) {
    if (sources.length >= MAX_SOURCES) break;
    const visit = (child: unknown, step: string): void => {
      if (depth < MAX_DEPTH && queue.length < MAX_SOURCES)
        queue.push({ node: child, path: path + step, depth: depth + 1 });
    };
    if (Array.isArray(node)) {
      for (const item of node.slice(0, MAX_ITEMS)) {
        const text = isScalar(item) && textOf(item);
        if (text) sources.push(sourceOfValue(`${path}[${path.endsWith('*') ? shapeOf(text) : ''}]`, text));
        else visit(item, '[]');
      }
    } else if (isRecord(node)) {
      const entries = Object.entries(node).slice(0, MAX_ITEMS);
      sources.push(...sourcesInObject(entries, path, nameOf));
      for (const [key, value] of entries) if (!isScalar(value)) visit(value, `.${nameOf(key) || '*'}`);
    }
  }
  return sources;
}
