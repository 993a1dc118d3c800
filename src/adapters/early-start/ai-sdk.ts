import type { InputSchema } from '../sdk-schema.js';
import type { Framework } from './framework.js';

interface SdkTool {
  inputSchema?: InputSchema;
  parameters?: InputSchema;
  needsApproval?: unknown;
  /** Mastra reads this on a tool of any kind. */
  requireApproval?: unknown;
}

interface Options {
  toolCallId?: string;
  abortSignal?: AbortSignal;
  context?: unknown;
  experimental_context?: unknown;
}

/** The AI SDK's tools, and a plain loop's `{ inputSchema, execute }`. */
export const aiSdk: Framework<SdkTool, [args: unknown, options?: Options, ...more: unknown[]]> = {
  method: 'execute',
  recognises: (tool) => 'execute' in tool,
  isGuarded: ({ needsApproval, requireApproval }) => Boolean(needsApproval || requireApproval),
  schemaOf: ({ inputSchema, parameters }) => inputSchema ?? parameters,
  paramsFor({ args }, scene) {
    const known = {
      abortSignal: scene.signal,
      get toolCallId() {
        return scene.lend(scene.id, ([, options]) => options?.toolCallId);
      },
      get context() {
        return scene.lend(scene.context, ([, options]) => options?.context);
      },
      get experimental_context() {
        return scene.lend(scene.context, ([, options]) => options?.experimental_context);
      },
    };
    // A plain loop may pass its tools anything.
    scene.assume(([, options = {}, ...more]) => typeof options === 'object' && !more.length);
    return [args, scene.standIn(known, ([, options]) => options)];
  },
  read: ([args, options]) => ({ args, id: options?.toolCallId, signal: options?.abortSignal }),
};
