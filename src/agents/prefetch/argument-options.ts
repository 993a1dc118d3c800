import { applyRule, type Rule } from './rules.js';
import type { PlacedSource, ConversationWindow } from './conversation-window.js';
import { bucketOf, mentionFeatures, type Option } from './features.js';
import { textOf } from './source.js';

const MAX_OPTIONS = 24;
const MAX_OPTIONS_A_RULE = 12;
const MAX_PLACES = 12;

export function ageOf({ places }: Option): number {
  return Math.min(...places.map(({ source }) => source.age));
}

/** The values that the rules give. `madeWith` says whether a call has been made with just that value. */
export function optionsOf(
  subject: string,
  rules: Rule[],
  recent: ConversationWindow,
  madeWith: (value: unknown) => string | undefined,
): Option[] {
  const options = new Map<string, Option>();
  function add(value: unknown, text: string, source: PlacedSource): void {
    const made = madeWith(value);
    const features = made ? [`made ${made}`] : ['new', ...mentionFeatures(text, source, recent)];
    options.set(text, { value, text, isRepeat: made !== undefined, places: [], features, ruleFeatures: [] });
  }

  for (const rule of rules) {
    const given = new Set<Option>();
    for (const source of recent.sourcesOf(rule[0]).get(rule[1]) ?? []) {
      if ((recent.budget.steps -= 0.2) < 0) break;
      const value = applyRule(rule, source);
      const text = textOf(value);
      if (!text) continue;
      if (!options.has(text) && given.size < MAX_OPTIONS_A_RULE && options.size < MAX_OPTIONS)
        add(value, text, source);
      const option = options.get(text);
      if (!option || option.places.length === MAX_PLACES) continue;
      option.places.push({ source, rule });
      given.add(option);
    }
    const id = `${subject} ${rule.join(' ')}`;
    const open = [...given].filter(({ isRepeat }) => !isRepeat);
    for (const [place, { features, ruleFeatures, places }] of open.entries()) {
      const { age } = places.find((each) => each.rule === rule)!.source;
      ruleFeatures.push([id, ['given', recent.stage, `place ${bucketOf(place)}`, `age ${bucketOf(age)}`]]);
      if (places[0]!.rule === rule)
        features.push(`place ${bucketOf(place)}`, `among ${bucketOf(open.length)}`);
    }
  }
  for (const option of options.values())
    if (!option.isRepeat) option.features.push(`age ${bucketOf(ageOf(option))}`);
  return [...options.values()];
}
