import type { FilePart, ImagePart } from '../protocol/model.js';
import { describeParts, type ResultPart } from '../tools/results.js';

export function dataUrl(mediaType: string, base64: string): string {
  return `data:${mediaType};base64,${base64}`;
}

export function attachmentOf(url: string, mediaType: string, name?: string): ImagePart | FilePart {
  if (/^image(\/\*)?$/.test(mediaType)) return { type: 'image', url };
  if (mediaType.startsWith('image/')) return { type: 'image', url, mediaType };
  return { type: 'file', url, mediaType, ...(name && { name }) };
}

/** Stands for something that a model cannot be given, and says what is known of it. */
export function placeholderPart(...facts: (string | undefined)[]): ResultPart {
  return { type: 'text', text: `[${facts.filter(Boolean).join(' ')}]` };
}

/** As a tool's result: the parts if they hold an image or a file, and otherwise their text. */
export function resultOf(parts: ResultPart[]): ResultPart[] | string {
  if (parts.some(({ type }) => type !== 'text')) return parts;
  return parts.some((part) => part.type === 'text' && part.text) ? describeParts(parts) : '';
}
