import { type Pull, pullFrom } from './pull.js';

const MAX_ERROR_BODY = 65_536;
const MAX_PATIENCE = 2000;

export function pullBody(response: Response): Pull<Uint8Array> {
  return pullFrom<Uint8Array>(response.body ?? new Blob([]).stream());
}

/** The status is the news, so a body that breaks off or takes longer than `patience` ms only shortens the message. */
export async function readErrorBody(body: Pull<Uint8Array>, patience = Infinity): Promise<string> {
  const timer = setTimeout(() => body.cancel(), Math.min(patience, MAX_PATIENCE));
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
