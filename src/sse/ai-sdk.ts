import { parseJson } from '../common/json.js';
import type { Encoder, Send } from './encoder.js';
import { type CallPart, PartEncoder } from './part-encoder.js';

/** `providerExecuted` keeps `useChat` from running the tool a second time. */
function about({ id }: CallPart): object {
  return { toolCallId: id, dynamic: true, providerExecuted: true };
}

function inputOf({ name, input }: CallPart): object {
  const json = input.startsWith('{') ? parseJson(input) : undefined;
  return { toolName: name, input: json ?? (input ? { input } : {}) };
}

/** The UI message stream of the Vercel AI SDK. */
export function aiSdkEncoder(send: Send): Encoder {
  const finish = (finishReason: string): void => {
    send({ type: 'finish', finishReason });
    send('[DONE]');
  };
  send({ type: 'start' });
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
      if (call.isReady) send({ type: 'tool-output-error', ...about(call), errorText });
      else send({ type: 'tool-input-error', ...about(call), ...inputOf(call), errorText });
    },
    custom: ({ type, ...data }) => send({ type: `data-${type}`, data }),
    finish(end) {
      if (end) send({ type: 'data-runEnd', data: { outcome: end.outcome } });
      finish(!end || end.outcome === 'answered' ? 'stop' : 'other');
    },
    fail({ message }) {
      send({ type: 'error', errorText: message });
      finish('error');
    },
  });
}
