/** Every wire has one of these in the event that opens a call. */
const CALL_MARK = /"(?:tool_calls|tool_use|function_call|custom_tool_call|functionCall)"/;
/** An unfinished line is searched again with each piece, so a longer one ends the skipping. */
const MAX_LINE = 4096;

/** Passes a body's text on from the line of its first call. Most tokens are prose, which need not be decoded. */
export function skipProse(read: (text: string) => void): (text: string) => void {
  let line: string | undefined = '';
  return (piece) => {
    if (line === undefined) return read(piece);
    const text = line + piece;
    const mark = text.search(CALL_MARK);
    line = text.slice(text.lastIndexOf('\n', mark < 0 ? text.length : mark) + 1);
    if (mark < 0 && line.length <= MAX_LINE) return;
    const rest = line;
    line = undefined;
    read(rest);
  };
}
