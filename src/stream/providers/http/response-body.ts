import { type SourceReader, readerOf } from './source-reader.js';

const MAX_ERROR_BODY = 65_536;
const MAX_ERROR_BODY_MS = 2000;
const MAX_UNREAD = 65_536;
/** How long a body may take to end once nothing more is wanted of it. */
const DRAIN_TIMEOUT_MS = 750;

export function pullBody(response: Response): SourceReader<Uint8Array> {
  return readerOf<Uint8Array>(response.body ?? new Blob([]).stream());
}

/** The status matters most, so a body that breaks off or takes longer than `timeout` ms only shortens the message. */
export async function readErrorBody(body: SourceReader<Uint8Array>, timeout = Infinity): Promise<string> {
  const timer = setTimeout(() => body.cancel(), Math.min(timeout, MAX_ERROR_BODY_MS));
  const utf8 = new TextDecoder();
  let text = '';
  while (text.length < MAX_ERROR_BODY) {
    const { value } = await body.next().catch(() => ({ value: undefined }));
    if (!value) break;
    text += utf8.decode(value, { stream: true });
  }
  clearTimeout(timer);
  return text;
}

/** Reads what is left of a body, within limits, since only a body read to its end leaves its connection for reuse. */
export async function drain(body: SourceReader<Uint8Array>): Promise<void> {
  const timer = setTimeout(() => body.cancel(), DRAIN_TIMEOUT_MS);
  for (let length = 0; length < MAX_UNREAD;) {
    const { value } = await body.next().catch(() => ({ value: undefined }));
    if (!value) break;
    length += value.length + 1;
  }
  clearTimeout(timer);
  body.cancel();
}
