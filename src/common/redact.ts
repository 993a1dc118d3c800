const REDACTED = '[redacted]';
const KEY =
  /\b(sk-|[srp]k_(?:live|test)_|gsk_|xai-|tvly-|AIza|AKIA|gh[pousr]_|github_pat_|hf_|xox[a-z]-|Bearer )[\w.*+/=%~-]{8,}/g;
const PASSWORD_IN_URL = /(:\/\/[^\s:/@]{0,256}:)[^\s/]{1,256}@/g;
const KEY_IN_QUERY =
  /([?&;][\w-]{0,32}(?:key|token|secret|password|passwd|pwd|signature|sig|auth)=)[^\s&"'<>]+/gi;

/**
 * Blots out the given secrets, and then whatever looks like one. Services echo a rejected key in their errors.
 * Cut a text only after this, or the part of a key before the cut is not recognised.
 */
export function redactKeys(message: string, secrets: readonly string[] = []): string {
  return secrets
    .flatMap(spellingsOf)
    .toSorted((a, b) => b.length - a.length)
    .reduce((text, secret) => text.replaceAll(secret, REDACTED), message)
    .replace(KEY, REDACTED)
    .replace(PASSWORD_IN_URL, `$1${REDACTED}@`)
    .replace(KEY_IN_QUERY, `$1${REDACTED}`);
}

/** As it is, in a URL, and in JSON. */
function spellingsOf(secret: string): string[] {
  const encoded = encodeURIComponent(secret);
  const inJson = JSON.stringify(secret).slice(1, -1);
  const lowerCase = encoded.replace(/%../g, (escape) => escape.toLowerCase());
  return [secret, encoded, lowerCase, encoded.replaceAll('%2F', '/'), inJson, inJson.replaceAll('/', '\\/')];
}
