import type { InputSchema } from '../sdk-schema.js';
import { type Framework, sharedStorage } from './framework.js';
import type { Scene } from './scene.js';

interface Config {
  signal?: AbortSignal;
  context?: unknown;
  toolCall?: { id?: string };
}

type Params = [args: unknown, runManager?: object, config?: Config];

const RUNNABLE = ['callbacks', 'tags', 'metadata', 'recursionLimit', 'maxConcurrency', 'runName'];
const RUNTIME = ['state', 'config', 'store', 'toolCall', 'executionInfo', 'serverInfo', 'control'];

/** Enough of a callback manager for `tool()`'s wrapper to set up, and too little for a runnable to report to. */
function callbacksIn(scene: Scene<Params>): object {
  const ignore = (): void => {};
  const copy = (): object =>
    scene.standIn({
      handlers: [],
      inheritableHandlers: [],
      _parentRunId: null,
      addHandler: ignore,
      addTags: ignore,
      addMetadata: ignore,
      getParentRunId: ignore,
    });
  return scene.standIn({ copy });
}

/** Its `_call` comes after the schema and `handleToolStart`, so callbacks and tool messages are LangChain's own. */
export const langChain: Framework<{ schema?: InputSchema }, Params> = {
  method: '_call',
  copiesContext: true,
  recognises: (tool) => '_call' in tool,
  isGuarded: () => false,
  schemaOf: ({ schema }) => schema,
  paramsFor({ args }, scene) {
    const { id, context, signal, refuse, drop } = scene;
    // The wrapper asks for a child manager, and then looks for a model's name to put in its metadata.
    let isWrapperReading = false;
    const getChild = (): object => {
      isWrapperReading = true;
      return callbacksIn(scene);
    };
    const configurable = scene.standIn({
      get model() {
        if (!isWrapperReading) refuse();
        isWrapperReading = false;
        return undefined;
      },
    });
    const known = {
      configurable,
      signal,
      // These two may be called from a timer, where nothing would catch a refusal.
      writer: drop,
      heartbeat: drop,
      interrupt: refuse,
      toolCallId: id ? scene.lend(id, ([, , real]) => real?.toolCall?.id ?? id) : scene.standIn(),
      context: context === undefined ? scene.standIn() : scene.lend(context, ([, , real]) => real?.context),
    };
    const config = scene.copyable(known, [...RUNNABLE, ...RUNTIME], ([, , real]) => real);
    return [args, scene.standIn({ getChild }), config];
  },
  read: ([args, , config]) => ({ args, id: config?.toolCall?.id, signal: config?.signal }),
  apart(start, scene, _tool, [, , config]) {
    const storage = sharedStorage('ls:tracing_async_local_storage');
    const variables = scene.withSymbols(scene.standIn(), (name) =>
      name === 'lc:configure_hooks' ? undefined : scene.refuse(),
    );
    const store = {
      extra: { [Symbol.for('lc:child_config')]: config },
      [Symbol.for('lc:context_variables')]: variables,
    };
    return storage ? storage.run(store, start) : start();
  },
};
