import { parseJson } from '../../core/json/values.js';
import { type Framework, sharedStorage } from './framework.js';

interface FunctionTool {
  type?: string;
  needsApproval?: () => Promise<boolean>;
  inputGuardrails?: unknown[];
  outputGuardrails?: unknown[];
  customDataExtractor?: unknown;
}

interface Details {
  signal?: AbortSignal;
  toolCall?: { callId: string };
}

type Params = [runContext: { context?: unknown }, json: string, details?: Details];

/** `tool()` turns a `needsApproval` of true or false into a function, which only its text tells from the user's own. */
const FIXED_APPROVAL = /typeof \w+\.needsApproval\b/;

/** Its `invoke` applies the schema itself. */
export const openAiAgents: Framework<FunctionTool, Params> = {
  method: 'invoke',
  recognises: (tool) => tool.type === 'function' && 'invoke' in tool,
  isGuarded: ({ needsApproval, inputGuardrails, outputGuardrails, customDataExtractor }) =>
    (needsApproval !== undefined && !FIXED_APPROVAL.test(String(needsApproval))) ||
    Boolean(inputGuardrails?.length || outputGuardrails?.length || customDataExtractor),
  schemaOf: () => undefined,
  paramsFor({ json }, scene) {
    const runContext = {
      get context() {
        return scene.lend(scene.context, ([real]) => real.context);
      },
    };
    const details = scene.standIn({ signal: scene.signal }, ([, , real]) => real);
    // Symbols are the runner's notes to `invoke`. The time-out is the runner's to enforce, from its own call.
    const withNotes = scene.withSymbols(
      details,
      (note) => note.endsWith('TimeoutAlreadyEnforced') || undefined,
    );
    return [scene.standIn(runContext, ([real]) => real), json, withNotes];
  },
  read: ([, json, details]) => ({
    args: parseJson(json),
    id: details?.toolCall?.callId,
    signal: details?.signal,
  }),
  // `invoke` turns a failure into a result, but first notes it in the current span, and so meets this stand-in.
  async apart(start, scene, tool) {
    const storage = sharedStorage('openai.agents.core.asyncLocalStorage');
    if (!storage || (await tool.needsApproval?.())) return scene.drop();
    storage.run(scene.standIn(), start);
  },
};
