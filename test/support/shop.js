import { lastValueFrom, tap } from 'rxjs';
import { defineTool } from 'stepstream';
import { z } from 'zod';
import { call, settleDown } from './calls.js';

export const pause = async (turns = 3) => {
  for (let i = 0; i < turns; i++) await settleDown();
};

/** A model that thinks for a moment before each of the chunks that `reply` gives. */
export const thinking = (reply) =>
  async function* (request) {
    for (const chunk of [reply(request)].flat()) {
      await pause();
      yield chunk;
    }
  };

export async function watched(run) {
  const events = [];
  return { ...(await lastValueFrom(run.pipe(tap((event) => events.push(event))))), events };
}

/** Customer `n`. Their second order is the one with a parcel. */
export const customer = (n) => ({
  email: `zq${n}@example.org`,
  id: `cust_${7100 + n}`,
  orders: [`ORD-${8100 + n}`, `ORD-${9100 + n}`],
  parcel: `PX${640_000 + n}`,
});

/** Every tool calls its argument `id`, and keys hold data. `asText` gives results as JSON text. */
export function shopTools(asText = false) {
  const lookUp = (name, find) =>
    defineTool({
      name,
      description: name,
      schema: z.object({ id: z.string() }),
      sideEffects: false,
      execute({ id }) {
        const result = find(customer(Number(/\d{1,2}(?=@|$)/.exec(id))), id);
        return asText ? JSON.stringify(result) : result;
      },
    });
  return [
    lookUp('find_customer', ({ id }) => ({
      id,
      cards: { [`visa_${id}`]: { limit: 4321 } },
      Zoltan: { id: 'kin' },
    })),
    lookUp('list_orders', ({ orders }) => ({ orders })),
    lookUp('get_order', ({ orders, parcel }, id) => ({
      id,
      zebra: id === orders[1] ? { [parcel]: 'sent' } : {},
    })),
    lookUp('track_parcel', (_customer, id) => `${id} is in Tromsø`),
  ];
}

/** The calls of each reply, as `[name, input]`. */
export function stepsOf(n) {
  const { email, id, orders, parcel } = customer(n);
  const calling = (name, ...ids) => ids.map((each) => [name, JSON.stringify({ id: each })]);
  return [
    calling('find_customer', email),
    calling('list_orders', id),
    calling('get_order', ...orders),
    calling('track_parcel', parcel),
  ];
}

export const question = (n) => `Where is my parcel? I am ${customer(n).email}.`;

export const shopModel = thinking(({ messages }) => {
  const n = Number(/zq(\d+)@/.exec(JSON.stringify(messages))[1]);
  const step = stepsOf(n)[messages.filter(({ role }) => role === 'assistant').length];
  return step?.map(([name, input], index) => call(index, name, input)) ?? 'In Tromsø';
});
