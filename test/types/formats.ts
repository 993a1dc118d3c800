// Checked by `npm run typecheck`, and never run.
import { of } from 'rxjs';
import { partialAnswer, readFields } from 'stepstream';
import { createReader, jsonFormat, labelFormat, read, tagFormat } from 'stepstream/formats';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';

const product = z.object({ name: z.string(), price: z.number().default(0) });
const shop = z.object({ title: z.string(), products: z.array(product) });
const json = jsonFormat(shop, { whole: ['products.*.name'] });
// @ts-expect-error The schema has no such field.
jsonFormat(shop, { whole: ['products.*.url'] });

const reader = createReader(json)
  .on('products.*', (item) => expectTypeOf(item).toEqualTypeOf<z.input<typeof product>>())
  .on('products.*', (_item, [, index]) => expectTypeOf(index).toBeNumber())
  .on('products.0.name', (name) => expectTypeOf(name).toEqualTypeOf<string>())
  .onStart('products.*', (item) => expectTypeOf(item.name).toEqualTypeOf<string | undefined>())
  .onText('title', (text) => expectTypeOf(text).toEqualTypeOf<string>());
// @ts-expect-error The schema has no such field.
reader.on('prodcts.*', () => {});
// @ts-expect-error A number has no start.
reader.onStart('products.*.price', () => {});
// @ts-expect-error A number does not stream.
reader.onText('products.*.price', () => {});
// @ts-expect-error The schema has no such field.
reader.isReady('products.0.url');
createReader(jsonFormat()).on('any.*', (value) => expectTypeOf(value).toBeUnknown());

const result = reader.end();
if (result.ok) expectTypeOf(result.value).toEqualTypeOf<z.output<typeof shop>>();
else expectTypeOf(result.problems[0]!.offset).toBeNumber();
// @ts-expect-error There is a value only if it is ok.
expectTypeOf(reader.end().value.title).toBeString();

const tags = tagFormat({
  box: { children: ['box', 'file'] },
  file: { unfence: true },
  buy: { body: jsonFormat(product) },
});
// @ts-expect-error The child is not declared.
tagFormat({ box: { children: ['flie'] }, file: {} });
const tagReader = createReader(tags)
  .on('file', ({ tag, body }) =>
    expectTypeOf([tag, body] as const).toEqualTypeOf<readonly ['file', string]>(),
  )
  .on('buy', ({ body }) => expectTypeOf(body).toEqualTypeOf<z.input<typeof product>>())
  .on('box', ({ body }) => {
    for (const node of body)
      if (typeof node !== 'string') expectTypeOf(node.tag).toEqualTypeOf<'box' | 'file'>();
  })
  .onText('', () => {});
// @ts-expect-error No such tag is declared.
tagReader.on('flie', () => {});
for (const node of read('', tags).value ?? [])
  if (typeof node !== 'string' && node.tag === 'buy') expectTypeOf(node.body.price).toBeNumber();

const plain = createReader(labelFormat({ plan: 'Plan:', score: ['Score:', 'Rating:'] }));
plain.on('score', (score) => expectTypeOf(score).toEqualTypeOf<string>());
// @ts-expect-error No such label is declared.
plain.on('scor', () => {});
createReader(labelFormat({ name: 'Name:', price: 'Price:' }, product)).on('price', (price) =>
  expectTypeOf(price).toBeNumber(),
);

of('')
  .pipe(partialAnswer(shop))
  .subscribe((value) => expectTypeOf(value.products?.[0]?.name).toEqualTypeOf<string | undefined>());
of('')
  .pipe(readFields(json))
  .subscribe((event) => {
    if (event.type === 'fieldsEnd' && event.result.ok) expectTypeOf(event.result.value.title).toBeString();
  });
