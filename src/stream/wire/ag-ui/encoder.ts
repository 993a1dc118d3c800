import { partsOfResult, toObservation } from '../../../tools/results.js';
import { type CallPart, type StreamEnd, PartEncoder, type PartWriter } from '../part-encoder.js';
import type { Encoder, EncoderIds, Send } from '../client-events.js';
import { writeContent } from './content.js';

const APPROVAL = {
  type: 'object',
  properties: { approved: { type: 'boolean' }, reason: { type: 'string' } },
  required: ['approved'],
};

function outcomeOf({ end, toApprove, forClient }: StreamEnd): object | undefined {
  if (end?.outcome === 'aborted') return { type: 'cancelled' };
  const interrupts = toApprove.map(({ id, name }) => {
    return { id, reason: 'tool_call', toolCallId: id, message: `Allow ${name}?`, responseSchema: APPROVAL };
  });
  if (interrupts.length) return { type: 'interrupt', interrupts };
  return forClient.length
    ? { type: 'success', pendingToolCallIds: forClient.map(({ id }) => id) }
    : undefined;
}

function usageOf({ usage }: StreamEnd): object[] | undefined {
  if (!usage) return undefined;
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
export function agUiEncoder(send: Send, ids: EncoderIds): Encoder {
  const { threadId = crypto.randomUUID(), runId = crypto.randomUUID(), resultIds } = ids;
  /** The assistant's latest message, which the calls of its step belong to, and its latest text's. */
  let parentMessageId: string | undefined;
  let textId = '';
  let firstId = ids.messageId;
  const openMessage = (id: string): string => {
    parentMessageId = firstId ?? id;
    firstId = undefined;
    return parentMessageId;
  };
  const endCall = ({ id }: CallPart): void => send({ type: 'TOOL_CALL_END', toolCallId: id });
  /** A result that the client posted takes the place of the client's own message. */
  const callResult = ({ id }: CallPart, result: unknown): void => {
    const parts = partsOfResult(result);
    const content = parts ? writeContent(parts) : toObservation(result);
    const messageId = resultIds?.get(id) ?? `${id}-result`;
    send({ type: 'TOOL_CALL_RESULT', messageId, toolCallId: id, role: 'tool', content });
  };
  const activity = (messageId: string, activityType: string, content: object): void =>
    send({ type: 'ACTIVITY_SNAPSHOT', messageId, activityType, content });

  send({ type: 'RUN_STARTED', threadId, runId });
  const writer: PartWriter = {
    openStep(iteration) {
      parentMessageId = undefined;
      send({ type: 'STEP_STARTED', stepName: `step ${iteration}` });
    },
    closeStep: (iteration) => send({ type: 'STEP_FINISHED', stepName: `step ${iteration}` }),
    openText({ id: messageId, kind }) {
      if (kind === 'text') {
        textId = openMessage(messageId);
        return send({ type: 'TEXT_MESSAGE_START', messageId: textId, role: 'assistant' });
      }
      send({ type: 'REASONING_START', messageId });
      send({ type: 'REASONING_MESSAGE_START', messageId, role: 'reasoning' });
    },
    text({ id: messageId, kind }, delta) {
      if (kind === 'text') send({ type: 'TEXT_MESSAGE_CONTENT', messageId: textId, delta }, messageId, delta);
      else send({ type: 'REASONING_MESSAGE_CONTENT', messageId, delta }, messageId, delta);
    },
    closeText({ id: messageId, kind }) {
      if (kind === 'text') return send({ type: 'TEXT_MESSAGE_END', messageId: textId });
      send({ type: 'REASONING_MESSAGE_END', messageId });
      send({ type: 'REASONING_END', messageId });
    },
    source: (id, source) => activity(id, 'source', source),
    openCall({ id, name }) {
      if (!parentMessageId) openMessage(`${id}-message`);
      send({ type: 'TOOL_CALL_START', toolCallId: id, toolCallName: name, parentMessageId });
    },
    callArguments: ({ id }, delta) => send({ type: 'TOOL_CALL_ARGS', toolCallId: id, delta }, id, delta),
    callReady: endCall,
    callStarted() {},
    callProgress: ({ id }, data) => activity(`${id}-progress`, 'toolProgress', { toolCallId: id, data }),
    callResult,
    callFailed(call, message) {
      if (!call.isReady) endCall(call);
      callResult(call, `Error: ${message}`);
    },
    custom: (name, value) => send({ type: 'CUSTOM', name, value }),
    settleOpenCalls() {},
    finish(streamEnd) {
      const { end } = streamEnd;
      const result = end && { outcome: end.outcome, answer: end.answer };
      send({
        type: 'RUN_FINISHED',
        threadId,
        runId,
        result,
        outcome: outcomeOf(streamEnd),
        usage: usageOf(streamEnd),
      });
    },
    fail: ({ code, message }, streamEnd) =>
      send({ type: 'RUN_ERROR', code, message, usage: usageOf(streamEnd) }),
  };
  return new PartEncoder(writer, ids.messageId);
}
