import { isRecord, toJson } from '../core/json/values.js';
import type { FilePart, ImagePart } from '../protocol/model.js';

export type ResultPart = { type: 'text'; text: string } | ImagePart | FilePart;

function isPart(value: unknown): value is ResultPart {
  if (!isRecord(value)) return false;
  const { type, text, url, mediaType, name, ...rest } = value;
  if (Object.keys(rest).length) return false;
  if (type === 'text') return typeof text === 'string' && name === undefined;
  if (type === 'image') return typeof url === 'string' && name === undefined;
  return type === 'file' && typeof url === 'string' && typeof mediaType === 'string';
}

/** A result that is an image or a file, or a list of parts with one among them. */
export function partsOfResult(result: unknown): ResultPart[] | undefined {
  const parts: unknown[] = Array.isArray(result) ? result : [result];
  return parts.every(isPart) && parts.some(({ type }) => type !== 'text') ? parts : undefined;
}

export function describeParts(parts: ResultPart[]): string {
  const text = parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
  return text || (parts.some(({ type }) => type === 'file') ? '(file)' : '(image)');
}

/** A tool's result as text. An attachment's bytes are no use as text, so they are left out. */
export function toObservation(result: unknown): string {
  if (typeof result === 'string') return result;
  const parts = partsOfResult(result);
  const holdsBytes = parts?.some((part) => part.type !== 'text' && part.url.startsWith('data:'));
  return holdsBytes ? describeParts(parts!) : (toJson(result) ?? '');
}
