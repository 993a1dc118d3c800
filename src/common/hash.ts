const FNV_OFFSET = 0x811c9dc5;

/**
 * A short fingerprint of a text: two FNV-1a hashes with different multipliers. Not for secrets. Given the fingerprint of
 * an `earlier` text, it gives that of the two together.
 */
export function fingerprint(text: string, earlier?: string): string {
  let [first = FNV_OFFSET, second = FNV_OFFSET] = earlier?.split('-').map((half) => parseInt(half, 36)) ?? [];
  for (let i = 0; i < text.length; i++) {
    first = Math.imul(first ^ text.charCodeAt(i), 0x01000193);
    second = Math.imul(second ^ text.charCodeAt(i), 0x5bd1e995);
  }
  return `${(first >>> 0).toString(36)}-${(second >>> 0).toString(36)}`;
}

export function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

export function randomHex(bytes: number): string {
  return toHex(crypto.getRandomValues(new Uint8Array(bytes)));
}
