import type { ReasoningTags } from '../../../protocol/step.js';
import { END_TOKENS } from '../../text/tokens.js';
import type { Family, Opener } from './family.js';
import { oneOf, regex } from './pattern.js';
import { fenceAt, isCited, isInCode, isQuoted, Preceding } from './places.js';
import { MALFORMED } from './read-requests.js';

/** A marker, the places where it counts, and what it is there. */
export type Rule = { marker: RegExp; counts: (place: number) => boolean } & (
  | { kind: 'call'; opener: Opener; family: Family }
  | { kind: 'reasoning'; closer: RegExp; isTentative?: boolean }
  /** A tag that is only text here, and so makes text of its closer. */
  | { kind: 'pairStart'; closer: string }
  /** The closer of reasoning that was not seen to open. A special token is never text. */
  | { kind: 'loneCloser'; isToken: boolean }
  | { kind: 'noise' | 'turnEnd' | 'closer' | 'text' | 'strayMarker' | 'strayPart' | 'strayCloser' }
);

const precedingOf = (place: number): Preceding => place & Preceding.Mask;
export const anywhere = (): boolean => true;
const atStart = (place: number): boolean => precedingOf(place) === Preceding.Start;
const uncited = (place: number): boolean => !isCited(place);
const unquoted = (place: number): boolean => !isCited(place) && !isQuoted(place);
/** Models open reasoning in a fence that they forgot to close, but not in the middle of a sentence. */
const unnamed = (place: number): boolean =>
  precedingOf(place) !== Preceding.Spaced &&
  (!isCited(place) || (isInCode(place) && precedingOf(place) < Preceding.InSpan));

const TURN_END = oneOf([...END_TOKENS, '[e~[']);
/** A special token with more of the reply close behind it is no word of a sentence. */
const PASSED_TURN_END = regex`${oneOf(END_TOKENS.filter((token) => /[|｜]/.test(token)))}(?=[\w\n<])`;

const outsideText = (place: number): boolean =>
  unquoted(place) && precedingOf(place) !== Preceding.Spaced && precedingOf(place) !== Preceding.Word;

function placesOf(opener: Opener): Rule['counts'] {
  if (opener.atStartOnly) return atStart;
  if (opener.isOutsideCode) return outsideText;
  if (opener.isInFence) return (place) => fenceAt(place) !== 0 && precedingOf(place) === Preceding.Plain;
  const limit = opener.isUnmarked || opener.needsBoundary ? Preceding.Word : Preceding.SpanStart;
  return (place) => precedingOf(place) < limit && !(opener.opensFence && fenceAt(place));
}

function callRule(family: Family, opener: Opener): Rule {
  return { kind: 'call', marker: opener.marker, counts: placesOf(opener), opener, family };
}

function brokenCallRules(family: Family): Rule[] {
  const read = (): never => {
    throw MALFORMED;
  };
  return family.separator ? [callRule(family, { marker: family.separator, read })] : [];
}

function reasoningRules({ reasoning, hasPlainReasoningTags: isTentative }: Family): Rule[] {
  if (!reasoning) return [];
  const [marker, closer] = reasoning;
  const named: Rule = { kind: 'text', marker: regex`${marker}(?=[ .,;:)*])`, counts: anywhere };
  return [
    { kind: 'reasoning', marker, closer, counts: atStart },
    ...(isTentative ? [named] : []),
    { kind: 'reasoning', marker, closer, counts: unnamed, isTentative },
  ];
}

/** The rules of each phase of a reply, in the order in which they are tried. `names` are those that an unmarked call may have. */
export function rulesOf(
  families: Family[],
  names: RegExp | undefined,
  tags: ReasoningTags,
): Record<'prose' | 'junk' | 'reasoning', Rule[]> {
  const each = (
    field: 'noise' | 'markers' | 'parts' | 'closers',
    kind: 'noise' | 'turnEnd' | 'closer' | `stray${'Marker' | 'Part' | 'Closer'}`,
    counts: Rule['counts'],
  ): Rule[] => families.flatMap(({ [field]: marker }) => (marker ? [{ kind, marker, counts }] : []));

  const marked = families.flatMap((family) => family.openers.map((opener) => callRule(family, opener)));
  const unmarked = families.flatMap((family) =>
    (names && family.unmarked ? family.unmarked(names) : []).map((opener) => callRule(family, opener)),
  );
  const opensReasoning = [
    ...families.flatMap(reasoningRules),
    ...tags.map(([open, close]): Rule => ({
      kind: 'reasoning',
      marker: oneOf([open]),
      closer: oneOf([close]),
      counts: atStart,
    })),
  ];
  const turnEnd: Rule = { kind: 'turnEnd', marker: TURN_END, counts: anywhere };
  const pairs = [...tags, ['<s>', '</s>']].map(([open, closer]): Rule => ({
    kind: 'pairStart',
    marker: oneOf([open]),
    closer,
    counts: anywhere,
  }));
  const loneClosers = [
    oneOf(tags.map(([, close]) => close)),
    ...families.flatMap(({ reasoning }) => reasoning?.[1] ?? []),
  ].map((marker, index): Rule => ({ kind: 'loneCloser', marker, isToken: index > 0, counts: anywhere }));

  return {
    prose: [
      ...marked,
      ...opensReasoning,
      ...unmarked,
      ...each('noise', 'noise', uncited),
      ...each('noise', 'turnEnd', anywhere),
      { kind: 'noise', marker: PASSED_TURN_END, counts: unquoted },
      turnEnd,
      ...pairs,
      ...loneClosers,
      ...each('markers', 'strayMarker', unquoted),
      ...each('closers', 'strayCloser', unquoted),
      ...each('parts', 'strayPart', unquoted),
    ],
    junk: [
      ...marked.filter((rule) => rule.kind === 'call' && !rule.opener.isInner),
      ...families.flatMap(brokenCallRules),
      ...each('closers', 'closer', anywhere),
    ],
    reasoning: [
      ...marked,
      ...opensReasoning.filter(({ counts }) => counts === atStart),
      ...unmarked,
      turnEnd,
    ],
  };
}
