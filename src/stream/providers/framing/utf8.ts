const FIRST_NON_ASCII = 0x80;

/**
 * Decodes a body piece by piece. Most pieces end at a line's end, and Node decodes those several times faster with a
 * decoder that has never been asked to stream.
 */
export function utf8Decoder(): (bytes: Uint8Array) => string {
  const whole = new TextDecoder('utf-8', { ignoreBOM: true });
  let streaming: typeof whole | undefined;
  let isBetweenCharacters = true;
  return (bytes) => {
    const startsWhole = isBetweenCharacters;
    isBetweenCharacters = bytes[bytes.length - 1]! < FIRST_NON_ASCII;
    if (startsWhole && isBetweenCharacters) return whole.decode(bytes);
    return (streaming ??= new TextDecoder('utf-8', { ignoreBOM: true })).decode(bytes, { stream: true });
  };
}
