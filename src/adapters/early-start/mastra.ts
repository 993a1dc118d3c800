import type { InputSchema } from '../sdk-schema.js';
import type { Framework } from './framework.js';
import type { Scene } from './scene.js';

interface MastraTool {
  inputSchema?: InputSchema;
  requireApproval?: unknown;
  needsApprovalFn?: unknown;
  suspendSchema?: unknown;
  requestContextSchema?: unknown;
}

interface RequestContext {
  get(key: string): unknown;
}

interface Context {
  abortSignal?: AbortSignal;
  requestContext?: RequestContext;
  agent?: { toolCallId?: string };
}

type Params = [args: unknown, context?: Context];

const SERVICES = ['mastra', 'memory', 'actor', 'workspace', 'browser', 'background'];
const OBSERVERS = ['observe', 'tracing', 'tracingContext', 'loggerVNext', 'metrics'];
const WORKFLOW = ['workflowId', 'runId', 'state'];

function requestContextIn(scene: Scene<Params>): object {
  const given = scene.context as Partial<RequestContext> | undefined;
  return scene.standIn({
    [Symbol.for('mastra.core.request-context.input-source')]: undefined,
    // `createTool`'s wrapper takes this, and does not look inside.
    all: scene.standIn(),
    get: (key: string) => scene.lend(given?.get?.(key), ([, context]) => context?.requestContext?.get(key)),
  });
}

export const mastra: Framework<MastraTool, Params> = {
  method: 'execute',
  copiesContext: true,
  recognises: (tool) => Symbol.for('mastra.core.tool.Tool') in tool,
  isGuarded: (tool) =>
    Boolean(tool.requireApproval || tool.needsApprovalFn || tool.suspendSchema || tool.requestContextSchema),
  schemaOf: ({ inputSchema }) => inputSchema,
  paramsFor({ json }, scene) {
    const agent = {
      resumeData: undefined,
      get toolCallId() {
        return scene.lend(scene.id, ([, context]) => context?.agent?.toolCallId);
      },
    };
    // It may be written to from a timer, where nothing would catch a refusal.
    const write = (): Promise<void> => Promise.resolve(scene.drop());
    const known = {
      writer: scene.standIn({ write, custom: write }),
      abortSignal: scene.signal,
      requestContext: requestContextIn(scene) as RequestContext,
      agent: scene.standIn(agent, ([, real]) => real?.agent),
    };
    // The wrapper copies `agent`, unless it is called as a workflow's step. In a copy, reading a user's id would go unseen.
    const context = scene.copyable(known, [...SERVICES, ...OBSERVERS, ...WORKFLOW], ([, real]) => real);
    // The wrapper applies the schema to any call but Mastra's own, so it gets the arguments as they were written.
    return [JSON.parse(json), context];
  },
  read: ([args, context]) => ({ args, id: context?.agent?.toolCallId, signal: context?.abortSignal }),
};
