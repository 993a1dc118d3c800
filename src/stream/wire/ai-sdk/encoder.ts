import { DepthLimit } from '../../../core/json/depth.js';
import { isRecord, parseJson } from '../../../core/json/values.js';
import { type CallPart, type StreamEnd, PartEncoder, type PartWriter } from '../part-encoder.js';
import { type Encoder, MAX_VALUE_DEPTH, type Send, type StreamIds } from '../client-events.js';
import { InputDeltas } from './input-deltas.js';

/** It is no output, as a page takes that to have the type of the tool's result. The resumed run replaces it. */
const HELD = 'Not finished yet: it waits for a decision on another call.';

/** `providerExecuted` keeps `useChat` from running the tool a second time. */
function about({ id, isDynamic }: CallPart): object {
  return { toolCallId: id, dynamic: isDynamic || undefined, providerExecuted: true };
}

function inputOf({ name, repaired, input: { text } }: CallPart): object {
  const json = repaired ?? text;
  const isObject = json.startsWith('{') && new DepthLimit(MAX_VALUE_DEPTH).admits(json);
  const value = isObject ? parseJson(json) : undefined;
  return { toolName: name, input: isRecord(value) ? value : text ? { input: text } : {} };
}

/** The UI message stream of the Vercel AI SDK. */
export function aiSdkEncoder(send: Send, { messageId }: StreamIds): Encoder {
  /** Of each call that this stream has opened: its input's deltas, and what its part shows. */
  const shown = new WeakMap<CallPart, { deltas: InputDeltas; as?: string }>();
  let hasText = false;

  /** Shows a call as ready, unless its part does so already, with this name and input. */
  const showReady = (call: CallPart): void => {
    const part = shown.get(call);
    const as = `${call.name} ${call.repaired}`;
    if (!part || part.as === as) return;
    part.as = as;
    part.deltas.flush();
    send({ type: 'tool-input-available', ...about(call), ...inputOf(call) });
  };
  const showOtherwise = (call: CallPart, chunk: object): void => {
    delete shown.get(call)?.as;
    send(chunk);
  };
  const finish = (finishReason: string, { usage }: StreamEnd): void => {
    send({ type: 'finish', finishReason, messageMetadata: usage && { usage } });
    send('[DONE]');
  };
  /** `useChat` reads nothing after the error. */
  const fail = (errorText: string, finishReason: string, streamEnd: StreamEnd): void => {
    const { usage } = streamEnd;
    if (messageId || usage) send({ type: 'message-metadata', messageMetadata: { usage, error: errorText } });
    send({ type: 'error', errorText });
    finish(finishReason, streamEnd);
  };

  send({ type: 'start', messageId });
  const writer: PartWriter = {
    openStep() {
      hasText = false;
      send({ type: 'start-step' });
    },
    closeStep: () => send({ type: 'finish-step' }),
    openText({ id, kind }) {
      hasText ||= kind === 'text';
      send({ type: `${kind}-start`, id });
    },
    text: ({ id, kind }, delta) =>
      send({ type: kind === 'text' ? 'text-delta' : 'reasoning-delta', id, delta }, id, delta),
    closeText: ({ id, kind }) => send({ type: `${kind}-end`, id }),
    source: (sourceId, source) => send({ type: 'source-url', sourceId, ...source }),
    openCall(call) {
      const { id } = call;
      const deltas = new InputDeltas((json) =>
        send({ type: 'tool-input-delta', toolCallId: id, inputTextDelta: json }, id, json),
      );
      shown.set(call, { deltas });
      send({ type: 'tool-input-start', ...about(call), toolName: call.name });
    },
    callArguments: (call, json) => shown.get(call)?.deltas.add(json),
    callReady: showReady,
    callStarted: showReady,
    callProgress: (call, output = null) =>
      showOtherwise(call, { type: 'tool-output-available', ...about(call), output, preliminary: true }),
    callResult: (call, output = null) => send({ type: 'tool-output-available', ...about(call), output }),
    callFailed(call, errorText) {
      shown.get(call)?.deltas.flush();
      if (call.isDenied) send({ type: 'tool-output-denied', toolCallId: call.id });
      else if (call.isReady) send({ type: 'tool-output-error', ...about(call), errorText });
      else send({ type: 'tool-input-error', ...about(call), ...inputOf(call), errorText });
    },
    custom: (type, data) => send({ type: `data-${type}`, data }),
    settleOpenCalls({ end, toApprove, forClient, held }) {
      // `useChat` sends its decisions only once every other call of the step has ended.
      for (const call of held)
        showOtherwise(call, { type: 'tool-output-error', ...about(call), errorText: HELD });
      for (const call of toApprove) {
        showReady(call);
        showOtherwise(call, { type: 'tool-approval-request', approvalId: call.id, toolCallId: call.id });
      }
      for (const call of forClient)
        send({ type: 'tool-input-available', ...about(call), ...inputOf(call), providerExecuted: false });
      if (end) send({ type: 'data-runEnd', data: { outcome: end.outcome } });
    },
    finish(streamEnd) {
      const { end, usage, forClient } = streamEnd;
      if (end?.outcome === 'aborted') {
        send({ type: 'message-metadata', messageMetadata: { usage } });
        send({ type: 'abort' });
        send('[DONE]');
      } else if (end?.pending || forClient.length) finish('tool-calls', streamEnd);
      else if (end?.answer === null)
        fail(`The run ended without an answer: ${end.outcome}`, 'other', streamEnd);
      else finish('stop', streamEnd);
    },
    fail({ code, message }, streamEnd) {
      if (code === 'token_limit' && hasText && streamEnd.usage) finish('length', streamEnd);
      else fail(message, code === 'filtered' ? 'content-filter' : 'error', streamEnd);
    },
  };
  return new PartEncoder(writer, messageId);
}
