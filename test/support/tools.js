import { of } from 'rxjs';
import { parseReAct, runTools } from 'stepstream';
import { collect } from './replies.js';
import { act, ofType } from './steps.js';

/** Has a model call `tool` with `input`. Gives the events, and the `observation` or the `error`. */
export async function called(tool, input, guards) {
  const { events } = await collect(of(act(tool.name, input)).pipe(parseReAct(), runTools([tool], guards)));
  return { events, ...ofType(events, 'toolResult')[0], ...ofType(events, 'toolError')[0] };
}
