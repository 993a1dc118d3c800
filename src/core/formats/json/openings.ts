import { type Shape, Type } from '../../json/shape.js';
import { Look } from '../../text/look-ahead.js';

/** How something that may be the value begins. */
export interface Opening {
  type: Type;
  /** Its first key or item is what the shape asks for. */
  isLikely: boolean;
  /** Prose only mentions it, as it does the `[1]` of a citation. It is passed over, with all that it holds. */
  isMention?: boolean;
  /** Directly after a word it is code, as in `Item[]` or `row["id"]`. */
  mayBeIndex?: boolean;
  /** It counts only if nothing follows it on its line. */
  mustEndLine?: boolean;
  /** If it breaks before it holds a container, it was only prose, as `[0, 5)` is, and does not run on to a closer. */
  mayBeProse?: boolean;
}

/** What has come before: nothing in the reply, nothing on the line, or prose. Blanks and fences count for nothing. */
export const enum Place {
  ReplyStart,
  LineStart,
  MidLine,
}

/** A bracket is judged by at most this many characters. */
const LOOK_AHEAD = 256;
const OBJECT =
  /^\{\s*(?:\}|\/[/*]|\\n|(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|[“”‘]([^”’"'\n]*)[”’"']|([\p{L}\d_$.-]+))\s*:)/u;
const PART_OF_OBJECT =
  /^\{\s*(?:[/\\]|"(?:[^"\\\n]|\\.)*(?:\\|"\s*)?|'[^'\n]*(?:'\s*)?|[“”‘][^”’"'\n]*(?:[”’"']\s*)?|[\p{L}\d_$.-]+\s*)?$/u;
/** The text ends where a value has hardly begun. */
const CUT_OBJECT = /^\{\s*(["'“][\w-]*["'”]?\s*)?$/;
const LIST = /^\[\s*(?:(\{)|([[(])|(["'“‘])|([-+.]{0,2}\d)|([Tt]rue|[Ff]alse)\W|(null|None)\W|\]|\/[/*]|\\n)/;
const PART_OF_LIST = /^\[\s*(?:[-+.]{1,2}|[/\\]|[TtFfNn][a-z]{0,4})?$/;
/** The start of a line such as `[1] Smith, 2020` or `[1]: https://…`. */
const FOOTNOTE = /^\[\d{1,3}\](?::| [A-Z"“*]| ht)/;
const PART_OF_FOOTNOTE = /^\[\d{1,3}(?:\](?: h?)?)?$/;
const ITEM_TYPES = [Type.Object, Type.List, Type.String, Type.Number, Type.Boolean, Type.Null];
const SCALARS = Type.Null | Type.Boolean | Type.Number;

export function beginsObject(text: string): boolean {
  const ahead = text.slice(0, LOOK_AHEAD);
  return (
    OBJECT.test(ahead) ||
    CUT_OBJECT.test(ahead) ||
    (ahead.length === LOOK_AHEAD && PART_OF_OBJECT.test(ahead))
  );
}

/** A brace begins an object if a key and a colon follow, or its closer. */
function matchObject(ahead: string, place: Place, shape: Shape, isEnd: boolean): Opening | Look {
  const match = OBJECT.exec(ahead);
  if (!match && !(isEnd ? beginsObject(ahead) : PART_OF_OBJECT.test(ahead))) return Look.No;
  if (!match && !isEnd && ahead.length < LOOK_AHEAD) return Look.More;
  // As in `function f() {} is empty`.
  if (place === Place.MidLine && match?.[0].endsWith('}'))
    return { type: Type.Object, isLikely: false, mustEndLine: true };
  const key = match?.slice(1).find((group) => group !== undefined);
  const isKnown = key === undefined || shape.keys.size === 0 || shape.keys.has(key);
  return { type: Type.Object, isLikely: shape.takes(Type.Object) && isKnown };
}

/** A bracket begins a list if an item follows that is no plain word, or its closer. */
function matchList(ahead: string, place: Place, shape: Shape, isEnd: boolean): Opening | Look {
  const match = LIST.exec(ahead);
  if (!match) {
    if (!PART_OF_LIST.test(ahead)) return Look.No;
    if (!isEnd && ahead.length < LOOK_AHEAD) return Look.More;
    if (place === Place.MidLine) return Look.No;
  }
  if (place === Place.LineStart && !isEnd && PART_OF_FOOTNOTE.test(ahead)) return Look.More;
  if (place === Place.LineStart && FOOTNOTE.test(ahead)) return Look.No;
  const itemType = ITEM_TYPES.find((_type, index) => match?.[index + 1] !== undefined);
  const wanted = itemType === Type.String ? Type.String | Type.Number | Type.Boolean : itemType;
  const isLikely = shape.takes(Type.List) && (wanted === undefined || shape.item(0).takes(wanted));
  const holdsObjects = itemType === Type.Object;
  const isInProse = place === Place.MidLine && !holdsObjects;
  return {
    type: Type.List,
    isLikely,
    isMention: isInProse && (ahead.startsWith('[ ]') || !(isLikely && shape.asksFor(Type.List))),
    mayBeIndex: isInProse,
    mustEndLine: !isLikely && !holdsObjects,
    mayBeProse: itemType !== undefined && (itemType & SCALARS) !== 0,
  };
}

/** A string, a number or a literal is the value only on a line of its own. */
function matchScalar(character: string, place: Place, shape: Shape, isLines: boolean): Opening | Look {
  const type = `"'“`.includes(character) ? Type.String : /[-+.\dtfnTFN]/.test(character) && SCALARS;
  if (!type || place === Place.MidLine) return Look.No;
  // A reply that is one string may hold the value, encoded twice.
  const isFirst = place === Place.ReplyStart;
  const counts =
    shape.asksFor(type) ||
    ((isFirst || isLines) && shape.takes(type)) ||
    (isFirst && !isLines && type === Type.String);
  const isLikely = type === Type.String && shape.takes(type);
  return counts ? { type, isLikely, mustEndLine: true, mayBeProse: true } : Look.No;
}

export function matchOpening(
  text: string,
  at: number,
  place: Place,
  shape: Shape,
  isEnd: boolean,
  isLines: boolean,
): Opening | Look {
  const character = text[at]!;
  if (character === '[') return matchList(text.slice(at, at + LOOK_AHEAD), place, shape, isEnd);
  if (character !== '{') return matchScalar(character, place, shape, isLines);
  // A reply that begins with a brace is nearly always the value, so that is not waited for.
  if (place === Place.ReplyStart) return { type: Type.Object, isLikely: shape.takes(Type.Object) };
  return matchObject(text.slice(at, at + LOOK_AHEAD), place, shape, isEnd);
}
