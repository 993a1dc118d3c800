import { invalid } from '../../../common/errors.js';
import type { ResultPart } from '../../../tools/results.js';
import { attachment } from '../post.js';

interface ContentPart {
  type?: string;
  text?: unknown;
  source?: { type?: string; value?: unknown; mimeType?: string | undefined };
  metadata?: { filename?: unknown };
}

/** The `content` of an AG-UI message: text, or a list of parts. */
export function readContent(content: unknown): ResultPart[] {
  const parts = (Array.isArray(content) ? content : [{ type: 'text', text: content }]) as ContentPart[];
  return parts.map(({ type, text, source, metadata }): ResultPart => {
    if (type === 'text' && typeof text === 'string') return { type, text };
    if (typeof source?.value !== 'string') throw invalid('A message may hold only text, images and files');
    const { value, mimeType } = source;
    const url = source.type === 'data' ? `data:${mimeType};base64,${value}` : value;
    return type === 'image' && !mimeType ? { type, url } : attachment(url, mimeType, metadata?.filename);
  });
}

export function writeContent(parts: ResultPart[]): ContentPart[] {
  return parts.map((part) => {
    if (part.type === 'text') return part;
    const [head, mimeType = part.mediaType] = /^data:([^;,]+);base64,/.exec(part.url) ?? [];
    const source = { type: head ? 'data' : 'url', value: part.url.slice(head?.length), mimeType };
    const type =
      part.type === 'image' ? 'image' : (/^(audio|video)\//.exec(part.mediaType)?.[1] ?? 'document');
    return { type, source, ...(part.name && { metadata: { filename: part.name } }) };
  });
}
