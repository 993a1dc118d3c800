// Checked by `npm run typecheck`, and never run.
import type { UIDataTypes, UIMessage } from 'ai';
import { defineTool } from 'stepstream';
import type { UIToolsOf } from 'stepstream/server';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';

const tools = {
  weather: defineTool({
    name: 'weather',
    description: '',
    schema: z.object({ city: z.string() }),
    execute: async () => ({ degrees: 3 }),
  }),
  shout: (text: string) => text.length,
};

declare const message: UIMessage<unknown, UIDataTypes, UIToolsOf<typeof tools>>;
for (const part of message.parts) {
  if (part.type === 'tool-weather' && part.state === 'output-available') {
    expectTypeOf(part.input).toEqualTypeOf<{ city: string }>();
    expectTypeOf(part.output).toEqualTypeOf<{ degrees: number }>();
  }
  if (part.type === 'tool-shout' && part.state === 'output-available') {
    expectTypeOf(part.input).toEqualTypeOf<{ input: string }>();
    expectTypeOf(part.output).toEqualTypeOf<number>();
  }
}
