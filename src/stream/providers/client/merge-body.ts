import { isRecord } from '../../../core/json/values.js';
import type { Body } from './api.js';

/** The name in a tool or in a choice of one, in any API's form. */
export function nameOf(tool: unknown): string | undefined {
  const { name, function: inner } = (tool ?? {}) as { name?: string; function?: { name?: string } };
  return name ?? inner?.name;
}

/** Anthropic's system prompt is a string or a list of blocks. */
function toBlocks(system: unknown): unknown[] {
  return typeof system === 'string' ? [{ type: 'text', text: system }] : [system].flat();
}

/** The fields in which the user's value adds to the request's. */
const ADDED: Record<string, (own: never, extra: never) => unknown> = {
  /** One of the same name stands for the request's, as a provider's own kind of tool does. */
  tools(own: unknown[], extra: unknown) {
    const added = [extra].flat();
    const names = new Set(added.map(nameOf).filter(Boolean));
    return [...own.filter((tool) => !names.has(nameOf(tool))), ...added];
  },
  include: (own: unknown[], extra: unknown) => [...new Set([...own, ...[extra].flat()])],
  system: (own: unknown, extra: unknown) =>
    typeof extra === 'string' && typeof own === 'string'
      ? `${extra}\n\n${own}`
      : [...toBlocks(extra), ...toBlocks(own)],
  systemInstruction: (own: { parts: unknown[] }, extra: { parts?: unknown }) => ({
    parts: [...[extra.parts ?? { text: extra }].flat(), ...own.parts],
  }),
};

/** Merges one level down, so that a user's `generationConfig` or `options` keeps the stop sequences beside it. */
export function mergeBody(body: Body, extra: Body): Body {
  const merged = { ...body };
  for (const [name, value] of Object.entries(extra)) {
    const own = body[name];
    const isSameKind = isRecord(own) && isRecord(value) && (value['type'] ?? own['type']) === own['type'];
    if (own && Object.hasOwn(ADDED, name))
      merged[name] = value ? ADDED[name]!(own as never, value as never) : own;
    else merged[name] = isSameKind ? { ...own, ...value } : value;
  }
  return merged;
}
