// Checked by `npm run typecheck`, and never run.
import { of } from 'rxjs';
import { defineTool, parseReAct, runTools, settle, type Step, toSSEResponse } from 'stepstream';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';

defineTool({
  name: 'typed',
  description: '',
  schema: z.object({ days: z.number().default(1) }),
  execute: (args) => expectTypeOf(args).toEqualTypeOf<{ days: number }>(),
});
defineTool({ name: 'text', description: '', execute: (text) => expectTypeOf(text).toEqualTypeOf<string>() });

const events = of('').pipe(parseReAct(), runTools({ shout: (text: string) => text.toUpperCase() }));
toSSEResponse(events);
events.pipe(settle()).subscribe((step) => expectTypeOf(step).toEqualTypeOf<Step>());
