import { parseJson } from '../../json/values.js';
import type { Encoder, Send } from '../encoder.js';
import { type CallPart, type Closing, PartEncoder } from '../part-encoder.js';

/** Stands for the output of a call that waits behind a pause, until the resumed run replaces it. */
export const HELD_OUTPUT = 'Not run yet: it waits for a call before it.';

/** `providerExecuted` keeps `useChat` from running the tool a second time. */
function about({ id }: CallPart): object {
  return { toolCallId: id, dynamic: true, providerExecuted: true };
}

function inputOf({ name, input: { text: input } }: CallPart): object {
  const json = input.startsWith('{') ? parseJson(input) : undefined;
  return { toolName: name, input: json ?? (input ? { input } : {}) };
}

/** The UI message stream of the Vercel AI SDK. */
export function aiSdkEncoder(send: Send, { messageId }: { messageId?: string }): Encoder {
  const finish = (finishReason: string, { isChat, usage }: Closing): void => {
    send({ type: 'finish', finishReason, messageMetadata: isChat && usage ? { usage } : undefined });
    send('[DONE]');
  };
  send({ type: 'start', messageId });
  return new PartEncoder({
    openStep: () => send({ type: 'start-step' }),
    closeStep: () => send({ type: 'finish-step' }),
    openText: ({ id, kind }) => send({ type: `${kind}-start`, id }),
    text: ({ id, kind }, delta) => send({ type: `${kind}-delta`, id, delta }),
    closeText: ({ id, kind }) => send({ type: `${kind}-end`, id }),
    openCall: (call) => send({ type: 'tool-input-start', ...about(call), toolName: call.name }),
    callArguments: ({ id }, json) => send({ type: 'tool-input-delta', toolCallId: id, inputTextDelta: json }),
    callReady: (call) => send({ type: 'tool-input-available', ...about(call), ...inputOf(call) }),
    callResult: (call, output) => send({ type: 'tool-output-available', ...about(call), output }),
    callFailed(call, errorText) {
      if (call.isDenied) send({ type: 'tool-output-denied', toolCallId: call.id });
      else if (call.isReady) send({ type: 'tool-output-error', ...about(call), errorText });
      else send({ type: 'tool-input-error', ...about(call), ...inputOf(call), errorText });
    },
    custom: ({ type, ...data }) => send({ type: `data-${type}`, data }),
    leaveCalls({ toApprove, forClient, held }) {
      // `useChat` sends its decisions only once every other call of the step has an output, and not a preliminary one.
      for (const call of held) send({ type: 'tool-output-available', ...about(call), output: HELD_OUTPUT });
      for (const { id } of toApprove) send({ type: 'tool-approval-request', approvalId: id, toolCallId: id });
      for (const call of forClient)
        send({ type: 'tool-input-available', ...about(call), ...inputOf(call), providerExecuted: false });
    },
    finish(closing) {
      const { end, isChat, forClient } = closing;
      if (end) send({ type: 'data-runEnd', data: { outcome: end.outcome } });
      if (isChat && end?.outcome === 'aborted') {
        send({ type: 'abort' });
        return send('[DONE]');
      }
      if (end?.outcome === 'paused' || forClient.length) finish('tool-calls', closing);
      else finish(!end || end.outcome === 'answered' ? 'stop' : 'other', closing);
    },
    fail({ code, message }, closing) {
      if (closing.isChat && code === 'token_limit') return finish('length', closing);
      send({ type: 'error', errorText: message });
      finish(closing.isChat && code === 'filtered' ? 'content-filter' : 'error', closing);
    },
  });
}
