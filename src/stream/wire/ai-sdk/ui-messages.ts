import { invalid } from '../../../common/errors.js';
import { fingerprint } from '../../../common/hash.js';
import { withCalls } from '../../../protocol/messages.js';
import type { Message } from '../../../protocol/model.js';
import { type ResultPart, toObservation } from '../../../tools/results.js';
import { attachment, userMessage } from '../post.js';

/** The part of `useChat`'s message that is used. */
export interface UIMessage {
  role: string;
  parts: readonly object[];
}

export interface UIPart {
  type: string;
  text?: string;
  url?: string;
  mediaType?: string;
  filename?: string;
  toolName?: string;
  toolCallId?: string;
  state?: string;
  input?: unknown;
  output?: unknown;
  errorText?: string;
  preliminary?: boolean;
  approval?: { id?: string; approved?: boolean; reason?: string };
}

const NO_RESULT = 'The call has no result.';

export function isToolPart({ type }: UIPart): boolean {
  return type === 'dynamic-tool' || type.startsWith('tool-');
}

export function contentOf(parts: UIPart[]): ResultPart[] {
  return parts.flatMap(({ type, text, url, mediaType, filename }): ResultPart[] => {
    if (type === 'text') return [{ type, text: text! }];
    return type === 'file' ? [attachment(url, mediaType, filename)] : [];
  });
}

function resultOfPart({
  state,
  output,
  errorText,
  preliminary,
  approval,
}: UIPart): Pick<Message, 'content' | 'isError'> {
  if (state === 'output-available' && !preliminary) return { content: toObservation(output) };
  if (state === 'output-error') return { content: `Error: ${toObservation(errorText)}`, isError: true };
  const isRefused = approval?.approved === false;
  return {
    content: isRefused ? `The action was refused. ${toObservation(approval.reason)}`.trim() : NO_RESULT,
    isError: true,
  };
}

/** A page does not say which tools have side effects, nor whether a call that has no output had started. */
function mayHaveRun({ state, input, preliminary, approval }: UIPart): boolean {
  if (input === undefined || approval?.approved === false) return false;
  return Boolean(preliminary) || ['input-available', 'approval-responded', 'output-error'].includes(state!);
}

function argumentsOf(input: unknown): string {
  try {
    return JSON.stringify(input);
  } catch {
    throw invalid("A call's input is nested too deeply, or is not JSON");
  }
}

/** One step of the assistant's: its text and calls, and then a result for each call, finished or not. */
function readStep(parts: UIPart[]): Message[] {
  const content = parts.flatMap(({ type, text }) => (type === 'text' ? text! : [])).join('\n');
  const results = parts.filter(isToolPart).map((part) => {
    const { type, toolName = type.slice('tool-'.length), toolCallId, input = {} } = part;
    const toolCall = {
      id: shortId(String(toolCallId)),
      name: String(toolName),
      arguments: argumentsOf(input),
    };
    return {
      role: 'tool',
      ...resultOfPart(part),
      ...(mayHaveRun(part) && { resultUnknown: true as const }),
      toolCall,
    };
  });
  const calls = results.map(({ toolCall }) => toolCall);
  return content || calls.length ? [withCalls({ role: 'assistant', content }, calls), ...results] : [];
}

/** OpenAI takes ids of up to 40 characters, and those of a page are longer. */
function shortId(id: string): string {
  return id.length > 40 ? `call_${fingerprint(id)}` : id;
}

export function partsOf(message: UIMessage): UIPart[] {
  const parts = message?.parts as Partial<UIPart>[] | undefined;
  const isSound = (part: Partial<UIPart> | null): boolean =>
    typeof part?.type === 'string' && (part.type !== 'text' || typeof part.text === 'string');
  if (!Array.isArray(parts) || !parts.every(isSound))
    throw invalid('Each message needs its parts, each with a type');
  return parts as UIPart[];
}

/** `useChat`'s messages as a conversation. System messages are left out, since a page must not write the prompt. */
export function fromUIMessages(messages: readonly UIMessage[]): Message[] {
  if (!Array.isArray(messages)) throw invalid('messages must be an array');
  return messages.flatMap((message: UIMessage) => {
    const parts = partsOf(message);
    if (message.role === 'user') return userMessage(contentOf(parts));
    if (message.role !== 'assistant') return [];
    const steps: UIPart[][] = [[]];
    for (const part of parts) {
      if (part.type === 'step-start') steps.push([]);
      else steps.at(-1)!.push(part);
    }
    return steps.flatMap(readStep);
  });
}
