import { malformed } from '../errors.js';
import { argumentsText, type StreamedCall } from '../reply/streamed-call.js';
import type { Decoder, Reasons } from '../reply/decoder.js';
import { type PartialArg, PartialArgs } from './partial-args.js';
import { type Grounding, type ServerPart, HostedTools } from './hosted-tools.js';

interface Part extends ServerPart {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: FunctionCall;
}

interface FunctionCall {
  id?: string;
  name?: string;
  args?: unknown;
  partialArgs?: PartialArg[];
  willContinue?: boolean;
}

interface Payload {
  candidates?: {
    index?: number;
    content?: { parts?: Part[] };
    finishReason?: string;
    groundingMetadata?: Grounding;
  }[];
  promptFeedback?: { blockReason?: string };
  usageMetadata?: {
    promptTokenCount?: number;
    candidatesTokenCount?: number;
    thoughtsTokenCount?: number;
    toolUsePromptTokenCount?: number;
    cachedContentTokenCount?: number;
  };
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
  LANGUAGE: 'filtered',
  IMAGE_SAFETY: 'filtered',
  IMAGE_RECITATION: 'filtered',
  IMAGE_PROHIBITED_CONTENT: 'filtered',
  MALFORMED_FUNCTION_CALL: 'malformedCall',
  UNEXPECTED_TOOL_CALL: 'malformedCall',
};

/** Parts that tell of a tool that Gemini runs itself. */
const SERVER_PARTS = ['executableCode', 'codeExecutionResult', 'toolCall', 'toolResponse'];

/** Gemini has no end mark: a reply is whole if the body ends and no text came after the last finish reason. */
export const gemini: Decoder<Payload> = {
  recognises: (payload) =>
    'candidates' in payload || 'promptFeedback' in payload || 'usageMetadata' in payload,

  open(reply) {
    const hostedTools = new HostedTools(reply);
    let streaming: { call: StreamedCall; args: PartialArgs } | undefined;

    const readCall = (
      { id, name, args, partialArgs, willContinue }: FunctionCall,
      signature: string | undefined,
    ): void => {
      if (name && !streaming && !willContinue && !partialArgs)
        return reply.wholeCall({ id, name, signature }, args);
      if (name && streaming && name !== streaming.call.name)
        throw malformed('A tool call began before the last had ended');
      if (name) streaming ??= { call: reply.openCall({ id, name, signature }), args: new PartialArgs() };
      if (!streaming) return;
      const { call, args: json } = streaming;
      call.sendName();
      for (const arg of partialArgs ?? []) call.append(json.add(arg));
      if (args && call.isBlank) call.setProvisional(argumentsText(args));
      if (willContinue || partialArgs?.at(-1)?.willContinue) return;
      if (!call.hasProvisionalArguments || !call.isBlank) call.append(json.end());
      call.commitProvisional();
      streaming = undefined;
    };

    const readPart = (part: Part): void => {
      const { text, thought, thoughtSignature, functionCall: call } = part;
      if (text || call) reply.resume();
      if (call) return readCall(call, thoughtSignature);
      if (thought) reply.reasoning(text);
      else reply.text(text);
      // A signature on text goes back on that text, which is in the message already.
      if (thoughtSignature && text && !thought) reply.keep('gemini', { thoughtSignature });
      else if (thoughtSignature || (text === undefined && SERVER_PARTS.some((key) => key in part)))
        reply.keep('gemini', part);
      if (!text) hostedTools.read(part);
    };

    return ({ candidates, promptFeedback, usageMetadata: usage }) => {
      if (usage?.promptTokenCount !== undefined || usage?.candidatesTokenCount !== undefined) {
        reply.usage({
          inputTokens:
            usage.promptTokenCount && usage.promptTokenCount + (usage.toolUsePromptTokenCount ?? 0),
          outputTokens: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
          cachedTokens: usage.cachedContentTokenCount,
          reasoningTokens: usage.thoughtsTokenCount,
        });
      }
      const candidate = candidates?.find(({ index }) => !index);
      candidate?.content?.parts?.forEach(readPart);
      if (candidate?.groundingMetadata) hostedTools.readGrounding(candidate.groundingMetadata);
      const reason = candidate?.finishReason;
      // A call that never closed has lost arguments, whatever the reason says.
      if (reason)
        reply.reason(reason === 'STOP' && streaming ? 'malformedCall' : (REASONS[reason] ?? 'error'), reason);
      if (promptFeedback?.blockReason) reply.reason('filtered', promptFeedback.blockReason);
    };
  },
};
