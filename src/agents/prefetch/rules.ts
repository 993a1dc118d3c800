import { parseJson } from '../../core/json/values.js';
import type { ConversationWindow } from './conversation-window.js';
import { type Source, textOf } from './source.js';

/** Where an argument has been copied from, and in which of the `FORMS`. */
export type Rule = [origin: string, kind: string, field: string, form: string];

const MAX_RULES_A_VALUE = 3;
const DATE = /^\d{4}-\d\d-\d\d$/;
/** A failed parse is slow. */
const MAY_BE_JSON = /^([[{]|(-?[\d.]+|true|false|null)$)/;

function dayAfter(text: string): string | undefined {
  const time = DATE.test(text) ? Date.parse(text) : NaN;
  return Number.isNaN(time) ? undefined : new Date(time + 86_400_000).toISOString().slice(0, 10);
}

/** The ways in which a field's text becomes an argument. A plain function gets its input as it was written. */
const FORMS = new Map<string, (text: string) => unknown>([
  ['text', (text) => text],
  ['json', (text) => (MAY_BE_JSON.test(text) ? parseJson(text) : undefined)],
  ['#', (text) => `#${text}`],
  ['no #', (text) => (text.startsWith('#') ? text.slice(1) : undefined)],
  ['{}', (text) => `{"input":${JSON.stringify(text)}}`],
  ['{ }', (text) => `{"input": ${JSON.stringify(text)}}`],
  ['next day', dayAfter],
]);

export function applyRule([, , field, form]: Rule, { fields }: Source): unknown {
  const text = fields.get(field);
  return text === undefined ? undefined : FORMS.get(form)?.(text);
}

/** The rules that would have given `value`, from the newest sources. */
export function findRules(value: unknown, action: string, recent: ConversationWindow): Rule[] {
  const text = textOf(value);
  if (!text) return [];
  const [isDate, withHash] = [DATE.test(text), `#${text}`];
  const found: { rule: Rule; age: number }[] = [];
  for (const origin of recent.origins(action)) {
    for (const [kind, sources] of recent.sourcesOf(origin)) {
      for (const { fields, age } of sources) {
        recent.budget.steps -= (1 + fields.size) / 16;
        for (const [field, held] of fields) {
          if (!text.includes(held) && held !== withHash && !(isDate && DATE.test(held))) continue;
          for (const [form, make] of FORMS) {
            const made = make(held);
            if (typeof made === typeof value && textOf(made) === text)
              found.push({ rule: [origin, kind, field, form], age });
          }
        }
      }
    }
  }
  const byId = new Map(found.toSorted((a, b) => a.age - b.age).map(({ rule }) => [rule.join(' '), rule]));
  return [...byId.values()].slice(0, MAX_RULES_A_VALUE);
}
