const KEY_SHAPES = /\b(sk-|gsk_|xai-|tvly-|AIza|Bearer )[\w.*-]{8,}/g;

/** Blots out what looks like an API key. Services echo a rejected key in their error messages. */
export function redactKeys(message: string): string {
  return message.replace(KEY_SHAPES, '[redacted]');
}
