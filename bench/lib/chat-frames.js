function frame(delta, finish_reason = null) {
  const choices = [{ index: 0, delta, logprobs: null, finish_reason }];
  const about = {
    id: 'chatcmpl-0123456789abcdefghijklmnopqrs',
    object: 'chat.completion.chunk',
    created: 1_790_000_000,
  };
  const server = {
    model: 'bench-model-2026-01-01',
    service_tier: 'default',
    system_fingerprint: 'fp_0123456789',
  };
  // OpenAI pads each event with a random string, so that its size gives nothing away.
  const obfuscation = Math.random()
    .toString(36)
    .slice(2, 3 + Math.random() * 10);
  return `data: ${JSON.stringify({ ...about, ...server, choices, usage: null, obfuscation })}\n\n`;
}

/** A reply as OpenAI's Chat Completions API streams it: one frame for each token, and one for the end. */
export function chatFrames(tokens) {
  return [...tokens.map((content) => frame({ content })), `${frame({}, 'stop')}data: [DONE]\n\n`];
}
