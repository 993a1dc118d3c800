import { type Pull, pullFrom } from './pull.js';

const MAX_ERROR_BODY = 65_536;

export function pullBody(response: Response): Pull<Uint8Array> {
  return pullFrom<Uint8Array>(response.body ?? new Blob([]).stream());
}

export async function readErrorBody(body: Pull<Uint8Array>): Promise<string> {
  const utf8 = new TextDecoder();
  let text = '';
  while (text.length < MAX_ERROR_BODY) {
    // The status is the news; a body that breaks off only shortens the message.
    const { value } = await body.next().catch(() => ({ value: undefined }));
    if (!value) break;
    text += utf8.decode(value, { stream: true });
  }
  return text;
}
