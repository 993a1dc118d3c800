import { streamError } from '../errors.js';
import type { Decoder, Reasons } from './decoder.js';

interface Part {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: { id?: string; name?: string; args?: unknown; willContinue?: boolean };
}

interface Payload {
  candidates?: { index?: number; content?: { parts?: Part[] }; finishReason?: string }[];
  promptFeedback?: { blockReason?: string };
  usageMetadata?: { promptTokenCount?: number; candidatesTokenCount?: number; thoughtsTokenCount?: number };
}

const REASONS: Reasons = {
  STOP: 'stop',
  MAX_TOKENS: 'length',
  CONTINUATION: 'length',
  SAFETY: 'filtered',
  RECITATION: 'filtered',
  BLOCKLIST: 'filtered',
  PROHIBITED_CONTENT: 'filtered',
  SPII: 'filtered',
  MODEL_ARMOR: 'filtered',
};

/** Gemini has no end mark: a reply is whole if the body ends and no text came after the last finish reason. */
export const gemini: Decoder<Payload> = {
  recognises: (payload) =>
    'candidates' in payload || 'promptFeedback' in payload || 'usageMetadata' in payload,

  open(reply) {
    const readPart = ({ text, thought, thoughtSignature: signature, functionCall: call }: Part): void => {
      if (text || call) reply.resume();
      if (thought) reply.reasoning(text);
      else reply.text(text);
      if (call?.willContinue) throw streamError('malformed_stream', 'Streamed partialArgs are not supported');
      if (call) reply.openCall(call, { ...call, signature }, JSON.stringify(call.args ?? {}));
    };

    return ({ candidates, promptFeedback, usageMetadata: usage }) => {
      const candidate = candidates?.find(({ index }) => !index);
      candidate?.content?.parts?.forEach(readPart);
      if (candidate?.finishReason)
        reply.reason(REASONS[candidate.finishReason] ?? 'error', candidate.finishReason);
      if (promptFeedback?.blockReason) reply.reason('filtered', promptFeedback.blockReason);
      if (usage)
        reply.usage(
          usage.promptTokenCount,
          (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
        );
    };
  },
};
