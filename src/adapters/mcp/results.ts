import { canonicalJson } from '../../core/json/canonical.js';
import { parseJson } from '../../core/json/values.js';
import { PDF, TEXT_TYPES } from '../../stream/providers/client/attachments.js';
import { describeParts, partsOfResult, type ResultPart } from '../../tools/results.js';
import { attachmentOf, dataUrl, placeholderPart, resultOf } from '../result-parts.js';

interface McpContent {
  type: string;
  text?: string;
  data?: string;
  mimeType?: string;
  uri?: string;
  name?: string;
  description?: string;
  resource?: { uri: string; text?: string; blob?: string; mimeType?: string };
}

export interface McpResult {
  content?: McpContent[];
  structuredContent?: unknown;
  isError?: boolean;
}

/** By a result's structured content: all that the server said with it. */
const SAID_WITH = new WeakMap<object, ResultPart[]>();

function toPart({ type, resource, name, description, ...own }: McpContent): ResultPart {
  const { text, mimeType, uri } = resource ?? own;
  const bytes = resource?.blob ?? own.data;
  if (text !== undefined) return { type: 'text', text };
  if (!bytes)
    return placeholderPart(
      type,
      name && JSON.stringify(name),
      mimeType,
      uri,
      description && `(${description})`,
    );
  const mediaType = mimeType ?? 'application/octet-stream';
  return attachmentOf(dataUrl(mediaType, bytes), mediaType, uri?.split('/').at(-1));
}

/** A server should repeat its structured content as text, and need not. */
function withStructured(parts: ResultPart[], structured: unknown): ResultPart[] {
  if (structured === undefined) return parts;
  const canonical = canonicalJson(structured);
  const repeats = (part: ResultPart): boolean =>
    part.type === 'text' && (part.text === structured || canonicalJson(parseJson(part.text)) === canonical);
  return parts.some(repeats) ? parts : [...parts, { type: 'text', text: JSON.stringify(structured) }];
}

/** The value for events and the UI: the structured content if there is some, and otherwise the content. */
export function readResult({ content = [], structuredContent, isError }: McpResult): unknown {
  const structured = structuredContent ?? undefined;
  const parts = withStructured(content.map(toPart), structured);
  if (isError) throw new Error(resultOf(parts) ? describeParts(parts) : 'The tool reported an error');
  if (typeof structured === 'object') {
    SAID_WITH.set(structured, parts);
    return structured;
  }
  // A number or a string has no identity to keep the rest under, so it is the value only if it is all that was said.
  return structured !== undefined && parts.length === 1 ? structured : resultOf(parts);
}

/** A server may return any file, and one that the provider has no form for would end the run. */
function supportedOrPlaceholder(part: ResultPart): ResultPart {
  if (part.type !== 'file') return part;
  const type = part.mediaType.toLowerCase().split(';')[0]!;
  return type === PDF || TEXT_TYPES.test(type) ? part : placeholderPart('file', part.name, part.mediaType);
}

/** A value that a wrapper has put in the place of the server's is told as it is. */
export function toModel(result: unknown): unknown {
  const parts = SAID_WITH.get(result as object) ?? partsOfResult(result);
  return parts ? resultOf(parts.map(supportedOrPlaceholder)) : result;
}
