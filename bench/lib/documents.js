import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { prose } from './steps.js';

const SOURCE = readFileSync(new URL('../../examples/recipes/react.tsx', import.meta.url), 'utf8');

/** Real TypeScript with generics and JSX, repeated up to about this length. */
export const sourceCode = (length) =>
  SOURCE.repeat(Math.ceil(length / SOURCE.length))
    .slice(0, length)
    .trim();

export const chunksOf = (text, size = 4) =>
  Array.from({ length: Math.ceil(text.length / size) }, (_, i) => text.slice(i * size, (i + 1) * size));

const product = z.object({
  id: z.number(),
  name: z.string(),
  price: z.number(),
  inStock: z.boolean(),
  tags: z.array(z.string()),
  description: z.string(),
});

function productOf(id) {
  const description = prose(400).slice(id % 300, (id % 300) + 60);
  return {
    id,
    name: `Product ${id}`,
    price: 9.5 + id,
    inStock: id % 3 > 0,
    tags: ['new', 'sale'],
    description,
  };
}

/** JSON of about `size` characters, and its schema. */
export const DOCUMENTS = {
  records: {
    schema: z.object({ products: z.array(product) }),
    valueOf: (size) => ({
      products: Array.from({ length: Math.round(size / 160) }, (_, id) => productOf(id)),
    }),
  },
  'a source file': {
    schema: z.object({ path: z.string(), content: z.string() }),
    valueOf: (size) => ({ path: 'src/app.tsx', content: sourceCode(size * 0.95) }),
  },
};
