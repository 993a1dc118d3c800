import { useChat } from '@ai-sdk/react';
import type { UIMessage } from 'ai';
import { memo, type ReactNode, useState } from 'react';
import { createReader, jsonFormat } from 'stepstream/formats';
import { z } from 'zod';

const productSchema = z.object({ name: z.string(), price: z.number() });

/** The server asks for the same format, with `createAgent({ model, output: format })`. */
export const format = jsonFormat(z.object({ products: z.array(productSchema) }));

const Card = memo(({ product }: { product: Partial<z.infer<typeof productSchema>> }) => (
  <li>
    {product.name} {product.price}
  </li>
));

function ProductList({ message }: { message: UIMessage }): ReactNode {
  const [reader] = useState(() => createReader(format));
  reader.update(message.parts.map((part) => (part.type === 'text' ? part.text : '')).join(''));
  return (
    <ul aria-busy={!reader.isReady('products')}>
      {reader.value?.products?.map((product, index) => (
        <Card key={index} product={product} />
      ))}
    </ul>
  );
}

export function Shop(): ReactNode {
  const { messages, sendMessage } = useChat();
  const replies = messages.filter(({ role }) => role === 'assistant');
  return (
    <main>
      <button onClick={() => void sendMessage({ text: 'Suggest some gifts.' })}>Suggest gifts</button>
      {replies.map((message) => (
        <ProductList key={message.id} message={message} />
      ))}
    </main>
  );
}
