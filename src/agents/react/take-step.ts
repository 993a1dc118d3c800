import { identity, tap } from 'rxjs';
import { TextBuffer } from '../../common/text-buffer.js';
import { parseReAct } from '../../operators/parse-react.js';
import { runTools } from '../../operators/run-tools.js';
import type { ModelChunk, ModelRequest, NativeCall, ToolCallChunk } from '../../protocol/model.js';
import type { AgentEvent, ToolEvent } from '../../protocol/run.js';
import type { Problem, Step, StepEvent } from '../../protocol/step.js';
import type { Run } from '../run.js';
import { unlabelledAsAnswer } from './unlabelled-answer.js';

export interface TakenStep {
  step: Step;
  problems: Problem[];
  /** Text before any label. */
  text: string;
  /** The native call that the action came from. */
  call: NativeCall | undefined;
  input: string | null;
  result: Extract<ToolEvent, { type: 'toolResult' | 'toolError' }> | undefined;
  startedAt: number;
  endedAt: number;
}

/** Streams one reply through the parser and its tool, relaying the events. */
export async function takeStep(
  run: Run,
  request: ModelRequest,
  relay: (event: AgentEvent) => void,
): Promise<TakenStep> {
  const {
    model,
    tools = {},
    until = 'observation',
    nativeTools,
    acceptUnlabelled = nativeTools,
  } = run.options;
  const reply = new TextBuffer();
  const text = new TextBuffer();
  let nativeCall: ToolCallChunk | undefined;
  let settled: Extract<StepEvent, { type: 'settled' }> | undefined;
  const tool: Pick<TakenStep, 'input' | 'result' | 'startedAt' | 'endedAt'> = {
    input: null,
    result: undefined,
    startedAt: 0,
    endedAt: 0,
  };

  const noteChunk = (chunk: string | ModelChunk): void => {
    if (typeof chunk === 'string') reply.append(chunk);
    else if (chunk?.type === 'text') reply.append(chunk.text);
    else if (chunk?.type === 'toolCall') {
      nativeCall ??= chunk;
      reply.append(chunk.arguments ?? '');
    }
  };

  const noteEvent = (event: StepEvent | ToolEvent): void => {
    if (event.type === 'textDelta') text.append(event.text);
    else if (event.type === 'actionReady') tool.input = event.input;
    else if (event.type === 'toolResult' || event.type === 'toolError')
      [tool.result, tool.endedAt] = [event, Date.now()];
    else if (event.type === 'settled') {
      settled = event;
      run.state.step = event.step;
      relay({ type: 'modelReply', text: reply.text });
    }
    // A refused action has no toolStart.
    if (event.type === 'actionReady' || event.type === 'toolStart') tool.startedAt = Date.now();
    relay(event);
  };

  relay({ type: 'stepStart', iteration: ++run.state.iteration });
  await run.follow(
    run
      .request(model, request)
      .pipe(
        tap(noteChunk),
        parseReAct({ ...run.options, until }),
        acceptUnlabelled ? unlabelledAsAnswer() : identity,
        runTools(tools, { ...run.guards, context: run.context }),
      ),
    noteEvent,
  );

  const { step, problems } = settled!;
  const { id = `call_${run.state.iteration}`, name, signature } = nativeCall ?? {};
  const call =
    name === step.action ? { id, name, arguments: step.action_input ?? '{}', signature } : undefined;
  return { step, problems, text: text.text, call, ...tool };
}
