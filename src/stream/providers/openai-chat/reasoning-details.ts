/** An entry of `reasoning_details`, as OpenRouter and other gateways send it, or a fragment of one. */
export interface ReasoningDetail {
  type?: string;
  index?: number;
  text?: string | null;
  summary?: string | null;
  signature?: string | null;
  data?: string | null;
}

/** Adds a copy of a fragment to the entries. Text accumulates, a signature comes late, and encrypted data comes whole. */
export function addDetail(entries: ReasoningDetail[], fragment: ReasoningDetail): void {
  const entry = entries.findLast(({ type, index }) => type === fragment.type && index === fragment.index);
  const followsSigned = entry?.signature && fragment.text && fragment.signature !== entry.signature;
  if (!entry || entry.data || followsSigned) return void entries.push({ ...fragment });
  const { text, summary, ...rest } = fragment;
  if (text) entry.text = (entry.text ?? '') + text;
  if (summary) entry.summary = (entry.summary ?? '') + summary;
  for (const [key, value] of Object.entries(rest)) if (value) Object.assign(entry, { [key]: value });
}
