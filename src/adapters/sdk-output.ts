import { isRecord } from '../core/json/values.js';
import { type ResultPart, toObservation } from '../tools/results.js';
import { attachmentOf, dataUrl, placeholderPart, resultOf } from './result-parts.js';

/** A tool's result, as the AI SDK gives it to a model. */
export interface SdkOutput {
  type: string;
  value?: unknown;
  reason?: string;
}

type Bytes = string | Uint8Array | ArrayBuffer;

/** Where a file is. Version 7 nests this in a part's `data`, and version 6 spreads it over the part. */
interface FileSource {
  text?: string;
  url?: string | URL;
  data?: unknown;
}

interface ContentPart extends FileSource {
  type: string;
  mediaType?: string;
  filename?: string;
}

function toBase64(bytes: Bytes): string {
  if (typeof bytes === 'string') return bytes;
  const all = new Uint8Array(bytes);
  let binary = '';
  for (let at = 0; at < all.length; at += 8192) binary += String.fromCharCode(...all.subarray(at, at + 8192));
  return btoa(binary);
}

function mediaTypeOf({ type, mediaType }: ContentPart): string | undefined {
  return mediaType ?? (type.startsWith('image') ? 'image/*' : undefined);
}

function toPart(part: ContentPart): ResultPart {
  const { text, url, data }: FileSource = isRecord(part.data) && 'type' in part.data ? part.data : part;
  const mediaType = mediaTypeOf(part);
  if (text !== undefined) return { type: 'text', text };
  if (!mediaType || !(url ?? data))
    return placeholderPart(part.type, part.filename, mediaType, url?.toString());
  const address = url?.toString() ?? dataUrl(mediaType, toBase64(data as Bytes));
  return attachmentOf(address, mediaType, part.filename);
}

/** An output as the result of a tool of ours. */
export function readSdkOutput({ type, value, reason }: SdkOutput): unknown {
  if (type === 'execution-denied') return `The call was refused. ${reason ?? ''}`.trim();
  return type === 'content' ? resultOf((value as ContentPart[]).map(toPart)) : value;
}

/** The part as a file of a user's message, if it is a file. In version 7 the two have one form. */
function toPromptFile(part: ContentPart): ContentPart | undefined {
  const { type, url, data = url && new URL(url), filename } = part;
  const mediaType = mediaTypeOf(part);
  if (type === 'file') return part;
  return data && mediaType ? { type: 'file', data, mediaType, filename } : undefined;
}

/** An output as text, and the files that must go beside that text in the SDK's own prompt. */
export function splitSdkOutput(output: SdkOutput): { text: string; files: ContentPart[] } {
  if (output.type !== 'content') return { text: toObservation(readSdkOutput(output)), files: [] };
  const parts = output.value as ContentPart[];
  const files = parts.map(toPromptFile);
  const words = parts.map((part, index) =>
    files[index] ? placeholderPart('file', part.filename, mediaTypeOf(part)) : toPart(part),
  );
  return { text: toObservation(resultOf(words)), files: files.filter((file) => file !== undefined) };
}
