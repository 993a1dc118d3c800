import { Subject } from 'rxjs';
import { defineTool, parseReAct, runTools } from 'stepstream';

export const call = (index, name, json = '{}', rest) => ({
  type: 'toolCall',
  index,
  name,
  arguments: json,
  ...rest,
});
export const finish = (reason = 'stop', rest) => ({ type: 'finish', reason, ...rest });
/** A scripted reply that calls each of these tools, or `[name, arguments]`. */
export const calling = (...calls) => ({
  toolCalls: calls.map((each) => [each].flat()).map(([name, json = '{}']) => ({ name, arguments: json })),
});
export const settleDown = () => new Promise(setImmediate);

/** Tools that end only when told to. A name says the kind: `write…` has side effects, and `pay…` is sensitive. */
export function gatedTools(...names) {
  const started = [];
  const calls = {};
  const tools = names.map((name) =>
    defineTool({
      name,
      description: name,
      retries: 0,
      sideEffects: /^(write|pay)/.test(name),
      ...(name.startsWith('pay') && { sensitive: true }),
      execute: (_input, toolCall) =>
        new Promise((resolve, reject) => {
          started.push(name);
          calls[name] = { ...toolCall, resolve, reject };
        }),
    }),
  );
  const end = async (name, error) => {
    if (error) calls[name].reject(new Error(error));
    else calls[name].resolve(`${name} done`);
    await settleDown();
  };
  return { tools, started, calls, end };
}

/** A step of several actions that the test feeds by hand. */
export function liveStep(tools, options, parseOptions) {
  const reply = new Subject();
  const live = { events: [], isComplete: false };
  const subscription = reply
    .pipe(parseReAct({ maxActions: 16, ...parseOptions }), runTools(tools, options))
    .subscribe({
      next: (event) => live.events.push(event),
      error: (error) => (live.error = error),
      complete: () => (live.isComplete = true),
    });
  const send = async (...chunks) => {
    for (const chunk of chunks) reply.next(chunk);
    await settleDown();
  };
  return Object.assign(live, { reply, subscription, send });
}
