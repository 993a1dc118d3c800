/** Keeping the event stops the compiler from leaving its allocation out. */
export const seen = { event: undefined, sum: 0 };
export const listener = (event) => void (seen.event = event);

/** The least that any streaming parser does: read each character, append, emit one event. */
export function floor(tokens) {
  let text = '';
  let sum = 0;
  for (const token of tokens) {
    for (let i = 0; i < token.length; i++) sum |= token.charCodeAt(i);
    text += token;
    listener({ type: 'thoughtDelta', text: token });
  }
  seen.sum = sum;
  return text;
}
