import { isRecord, toJson } from '../json/values.js';
import type { ImagePart } from '../protocol/model.js';

export type ResultPart = { type: 'text'; text: string } | ImagePart;

function isPart(value: unknown): value is ResultPart {
  if (!isRecord(value)) return false;
  const { type, text, url, mediaType: _mediaType, ...rest } = value;
  const holdsIt = type === 'text' ? typeof text === 'string' : type === 'image' && typeof url === 'string';
  return holdsIt && Object.keys(rest).length === 0;
}

/** A result that is an image part, or a list of text and image parts with an image among them. */
export function partsOfResult(result: unknown): ResultPart[] | undefined {
  const parts: unknown[] = Array.isArray(result) ? result : [result];
  return parts.every(isPart) && parts.some(({ type }) => type === 'image') ? parts : undefined;
}

export function describeParts(parts: ResultPart[]): string {
  return parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n') || '(image)';
}

/** A tool's result as text for the model. An image's bytes are no use as text, so they are left out. */
export function toObservation(result: unknown): string {
  if (typeof result === 'string') return result;
  const parts = partsOfResult(result);
  const holdsBytes = parts?.some((part) => part.type === 'image' && part.url.startsWith('data:'));
  return holdsBytes ? describeParts(parts!) : (toJson(result) ?? '');
}
