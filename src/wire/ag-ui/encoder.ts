import type { Encoder, Send } from '../encoder.js';
import { type CallPart, type Closing, PartEncoder } from '../part-encoder.js';

export interface AgUiIds {
  /** For AG-UI: the ids that the client posted. Default: new ones. */
  threadId?: string;
  runId?: string;
}

const APPROVAL = {
  type: 'object',
  properties: { approved: { type: 'boolean' }, reason: { type: 'string' } },
  required: ['approved'],
};

function outcomeOf({ end, isChat, toApprove, forClient }: Closing): object | undefined {
  if (isChat && end?.outcome === 'aborted') return { type: 'cancelled' };
  const interrupts = toApprove.map(({ id, name }) => {
    return { id, reason: 'tool_call', toolCallId: id, message: `Allow ${name}?`, responseSchema: APPROVAL };
  });
  if (interrupts.length) return { type: 'interrupt', interrupts };
  return forClient.length
    ? { type: 'success', pendingToolCallIds: forClient.map(({ id }) => id) }
    : undefined;
}

function usageOf({ isChat, usage }: Closing): object[] | undefined {
  if (!isChat || !usage) return undefined;
  const { cachedTokens: cachedInputTokens, cacheWriteTokens: cacheWriteInputTokens, ...rest } = usage;
  return [
    {
      ...rest,
      cachedInputTokens,
      cacheWriteInputTokens,
      totalTokens: usage.inputTokens + usage.outputTokens,
    },
  ];
}

/** The AG-UI protocol. */
export function agUiEncoder(
  send: Send,
  { threadId = crypto.randomUUID(), runId = crypto.randomUUID() }: AgUiIds,
): Encoder {
  const endCall = ({ id }: CallPart): void => send({ type: 'TOOL_CALL_END', toolCallId: id });
  const callResult = ({ id }: CallPart, content: string): void =>
    send({ type: 'TOOL_CALL_RESULT', messageId: `${id}-result`, toolCallId: id, role: 'tool', content });

  send({ type: 'RUN_STARTED', threadId, runId });
  return new PartEncoder({
    openStep: (iteration) => send({ type: 'STEP_STARTED', stepName: `step ${iteration}` }),
    closeStep: (iteration) => send({ type: 'STEP_FINISHED', stepName: `step ${iteration}` }),
    openText({ id: messageId, kind }) {
      if (kind === 'text') return send({ type: 'TEXT_MESSAGE_START', messageId, role: 'assistant' });
      send({ type: 'REASONING_START', messageId });
      send({ type: 'REASONING_MESSAGE_START', messageId, role: 'reasoning' });
    },
    text: ({ id: messageId, kind }, delta) =>
      send({ type: `${kind.toUpperCase()}_MESSAGE_CONTENT`, messageId, delta }),
    closeText({ id: messageId, kind }) {
      send({ type: `${kind.toUpperCase()}_MESSAGE_END`, messageId });
      if (kind === 'reasoning') send({ type: 'REASONING_END', messageId });
    },
    openCall: ({ id, name }) => send({ type: 'TOOL_CALL_START', toolCallId: id, toolCallName: name }),
    callArguments: ({ id }, delta) => send({ type: 'TOOL_CALL_ARGS', toolCallId: id, delta }),
    callReady: endCall,
    callResult,
    callFailed(call, message) {
      if (!call.isReady) endCall(call);
      callResult(call, `Error: ${message}`);
    },
    custom: ({ type, ...value }) => send({ type: 'CUSTOM', name: type, value }),
    leaveCalls() {},
    finish(closing) {
      const { end } = closing;
      const result = end && { outcome: end.outcome, answer: end.answer };
      send({
        type: 'RUN_FINISHED',
        threadId,
        runId,
        result,
        outcome: outcomeOf(closing),
        usage: usageOf(closing),
      });
    },
    fail: (error, closing) => send({ type: 'RUN_ERROR', ...error, usage: usageOf(closing) }),
  });
}
