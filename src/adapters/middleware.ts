import { checkKeys } from '../common/checks.js';
import { checkOptions } from '../core/options.js';
import type { DialectGrammar } from '../core/sink.js';
import type { Dialect, ParseOptions } from '../protocol/step.js';
import { type FinishReason, type ModelPart, PartTranslator } from './middleware-parts.js';
import { type CallOptions, offeredTools, promptFor } from './middleware-prompt.js';

export interface MiddlewareOptions extends Pick<ParseOptions, 'start' | 'maxLength'> {
  /** Leave the tools to the provider, and only read the calls that leak into the text. Default false. */
  nativeTools?: boolean;
}

/** Generic in the SDK's own types, which it passes through. */
export interface ToolCallMiddleware {
  readonly specificationVersion: 'v3';
  transformParams<Options extends CallOptions>(call: { params: Options }): Promise<Options>;
  wrapGenerate<Result extends { content: object[]; finishReason: FinishReason }>(call: {
    doGenerate: () => PromiseLike<Result>;
    params: CallOptions;
  }): Promise<Result>;
  wrapStream<Result extends { stream: ReadableStream<object> }>(call: {
    doStream: () => PromiseLike<Result>;
    params: CallOptions;
  }): Promise<Result>;
}

/** Pulls by hand, since a `TransformStream` costs several promises for each part. */
function translateStream(
  source: ReadableStream<ModelPart>,
  options: ParseOptions,
): ReadableStream<ModelPart> {
  const reader = source.getReader();
  let translator: PartTranslator;
  let sent = 0;
  const read = (part: ModelPart, send: (part: ModelPart) => void): void => {
    if (part.type === 'text-delta') translator.push(part.delta!);
    else if (part.type === 'finish') send({ ...part, finishReason: translator.end(part.finishReason) });
    else if (part.type !== 'text-start' && part.type !== 'text-end') send(part);
  };
  let send: (part: ModelPart) => void;
  return new ReadableStream(
    {
      start(controller) {
        send = (part): void => {
          sent++;
          controller.enqueue(part);
        };
        translator = new PartTranslator(options, send);
      },
      async pull(controller) {
        for (sent = 0; sent === 0;) {
          const { value } = await reader.read();
          if (!value) {
            translator.end(undefined);
            return controller.close();
          }
          try {
            read(value, send);
          } catch (error) {
            await reader.cancel(error);
            throw error;
          }
        }
      },
      cancel: (reason) => reader.cancel(reason),
    },
    { highWaterMark: 0 },
  );
}

function translateContent(
  parts: ModelPart[],
  reason: FinishReason,
  options: ParseOptions,
): [ModelPart[], FinishReason] {
  const content: ModelPart[] = [];
  const translator = new PartTranslator(options, (part) => {
    const [kind = '', stage] = part.type.split('-');
    if (stage === 'start') content.push({ type: kind, text: '' });
    else if (stage === 'delta') content.findLast(({ type }) => type === kind)!.text += part.delta!;
    else if (stage === 'call') content.push(part);
  });
  for (const part of parts) {
    if (part.type === 'text') translator.push(part.text!);
    else content.push(part);
  }
  return [content, translator.end(reason)!];
}

/** For the AI SDK's `wrapLanguageModel`: it writes the tools into the prompt, and reads calls out of the text. */
export function toolCallMiddleware(dialect: Dialect, given: MiddlewareOptions = {}): ToolCallMiddleware {
  checkKeys(given, ['nativeTools', 'start', 'maxLength'], 'toolCallMiddleware');
  const { nativeTools, ...options } = given;
  checkOptions({ ...options, dialect: dialect ?? null });
  const grammar = dialect as DialectGrammar;
  /** By the prompt that was written for them: the options as they were, with their tools. */
  const originals = new WeakMap<object, CallOptions>();

  /** Undefined if the tool choice is none, and so the text is only text. */
  const readingOf = (params: CallOptions): ParseOptions | undefined => {
    const original = originals.get(params.prompt) ?? params;
    if (original.toolChoice?.type === 'none') return undefined;
    return { ...options, dialect: original.tools ? grammar.withTools(offeredTools(original)) : dialect };
  };

  return {
    specificationVersion: 'v3',
    async transformParams({ params }) {
      if (nativeTools) return params;
      const prompt = promptFor(grammar, params);
      originals.set(prompt, params);
      const providers = params.tools?.filter(({ type }) => type !== 'function');
      return { ...params, prompt, tools: providers?.length ? providers : undefined, toolChoice: undefined };
    },
    async wrapGenerate({ doGenerate, params }) {
      const [result, reading] = [await doGenerate(), readingOf(params)];
      if (!reading) return result;
      const [content, finishReason] = translateContent(
        result.content as ModelPart[],
        result.finishReason,
        reading,
      );
      return { ...result, content, finishReason };
    },
    async wrapStream({ doStream, params }) {
      const [result, reading] = [await doStream(), readingOf(params)];
      return reading
        ? { ...result, stream: translateStream(result.stream as ReadableStream<ModelPart>, reading) }
        : result;
    },
  };
}
