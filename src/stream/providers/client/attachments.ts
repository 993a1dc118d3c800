import { invalid } from '../../../common/errors.js';
import type { FilePart, ImagePart } from '../../../protocol/model.js';

/** An image or a file, with what the providers ask to know of it. */
export interface Attachment {
  type: 'attachment';
  isImage: boolean;
  mediaType: string;
  name: string;
  /** A web URL, or a `data:` URL of `mediaType` and `data`. */
  url: string;
  /** Its bytes in base64, unless it is on the web. */
  data: string | undefined;
}

export interface AttachmentRules {
  provider: string;
  /** The types of image that it takes. */
  images: RegExp;
  /** Whether it has a form for a file, or for an image of such a type. */
  supports(attachment: Attachment): boolean;
}

export const WEB_IMAGES = /^image\/(jpeg|png|gif|webp)$/;
export const PDF = 'application/pdf';

export const TEXT_TYPES = /^text\/|[/+-](json|ndjson|xml|yaml|toml|javascript|typescript|sql|sh)$/;
const IMAGE_EXTENSION = /\.(png|gif|webp|svg|bmp|tiff?|avif|hei[cf]|ico)($|[?#])/i;
/** How each type's bytes begin, in base64. Anthropic refuses an image that is not of the type that it claims. */
const SIGNATURES = { iVBORw0K: 'image/png', '/9j/': 'image/jpeg', R0lGOD: 'image/gif', UklGR: 'image/webp' };

/** A `data:` URL without base64 has percent escapes. Each character of the result is one byte. */
function unescapeBytes(text: string): string {
  return encodeURI(text.replace(/\p{Surrogate}/gu, '\uFFFD')).replace(
    /%(?:25(?=[\da-f]{2}))?([\da-f]{2})/gi,
    (_escape, hex: string) => String.fromCharCode(parseInt(hex, 16)),
  );
}

function readAttachment(part: ImagePart | FilePart): Attachment {
  const [head, typeInUrl] = /^data:([^;,]*)[^,]*,/i.exec(part.url) ?? [];
  const rest = head && part.url.slice(head.length);
  const data = rest && !/;base64,$/i.test(head) ? btoa(unescapeBytes(rest)) : rest;
  const extension = head ? undefined : IMAGE_EXTENSION.exec(part.url)?.[1];
  const claimed = (part.mediaType || typeInUrl || `image/${extension ?? 'jpeg'}`)
    .toLowerCase()
    .split(';')[0]!
    .replace('image/jpg', 'image/jpeg');
  const isImage = part.type === 'image' || claimed.startsWith('image/');
  const seen = isImage ? Object.entries(SIGNATURES).find(([start]) => data?.startsWith(start)) : undefined;
  const mediaType = seen?.[1] ?? claimed;
  const name = (part.type === 'file' && part.name) || (mediaType === PDF ? 'file.pdf' : part.type);
  const url = data === undefined ? part.url : `data:${mediaType};base64,${data}`;
  return { type: 'attachment', isImage, mediaType, name, url, data };
}

/** Such as `file "a.pdf" (application/pdf)`. */
export function describeAttachment(part: ImagePart | FilePart): string {
  const { name, mediaType } = readAttachment(part);
  return `${part.type === 'file' ? `file ${JSON.stringify(name)}` : 'image'} (${mediaType})`;
}

export function leftOutNote(part: ImagePart | FilePart): { type: 'text'; text: string } {
  const text = `\n[The ${describeAttachment(part)} is left out, because this model cannot read it.]\n`;
  return { type: 'text', text };
}

/** Undefined if the data is not base64. A file cannot close its own tag, and so cannot pass for anything else. */
function inlineText({ name, data = '' }: Attachment): string | undefined {
  let binary: string;
  try {
    binary = atob(data);
  } catch {
    return undefined;
  }
  const bytes = new Uint8Array(binary.length).map((_zero, index) => binary.charCodeAt(index));
  const text = new TextDecoder().decode(bytes).replaceAll('</file', '<\\/file');
  return `\n<file name=${JSON.stringify(name)}>\n${text}\n</file>\n`;
}

/**
 * An image or a file as the provider can take it. If it cannot, one that has just been given is an error, and an older
 * one is a placeholder, so that a conversation outlives it.
 */
export function toAttachmentOrText(
  part: ImagePart | FilePart,
  rules: AttachmentRules,
  isNew: boolean,
): Attachment | { type: 'text'; text: string } {
  const attachment = readAttachment(part);
  const { isImage, mediaType, data } = attachment;
  const isText = part.type === 'file' && data !== undefined && TEXT_TYPES.test(mediaType);
  const text = isText ? inlineText(attachment) : undefined;
  if (text) return { type: 'text', text };
  const isRefusedImage = isImage && !rules.images.test(mediaType);
  if (!isText && !isRefusedImage && rules.supports(attachment)) return attachment;

  // An image's type is seldom anyone's choice: a tool passes on what it finds.
  if (!isNew || (isRefusedImage && part.type === 'image')) return leftOutNote(part);
  const how = data === undefined ? ' by its web address. A base64 data: URL may do' : '';
  throw invalid(`${rules.provider} cannot take the ${describeAttachment(part)}${how}`);
}
