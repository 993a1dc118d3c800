import { invalid } from '../../common/errors.js';
import type { ReasoningTags } from '../../protocol/step.js';

/** The tags that open and close a model's reasoning, when it comes in the text. */
export const REASONING_TAGS: ReasoningTags = [
  ['<think>', '</think>'],
  ['<thinking>', '</thinking>'],
  ['<Think>', '</Think>'],
  ['<Thinking>', '</Thinking>'],
  ['<thought>', '</thought>'],
  ['<reasoning>', '</reasoning>'],
  ['<seed:think>', '</seed:think>'],
  ['<mm:think>', '</mm:think>'],
  ['<think:opensource>', '</think:opensource>'],
  ['<longcat_think>', '</longcat_think>'],
  ['[THINK]', '[/THINK]'],
  ['◁think▷', '◁/think▷'],
  ['<|begin_of_thought|>', '<|end_of_thought|>'],
  ['<|START_THINKING|>', '<|END_THINKING|>'],
];

/** The limits keep every look-ahead short, and within one line. */
const MAX_PAIRS = 64;
const TAG = /^\S(.{0,62}\S)?$/;

function isPair(pair: unknown): boolean {
  return (
    Array.isArray(pair) && pair.length === 2 && pair.every((tag) => typeof tag === 'string' && TAG.test(tag))
  );
}

/** Refuses a bad `reasoningTags` option, and gives the list to use. */
export function checkReasoningTags(tags: ReasoningTags | undefined): ReasoningTags {
  if (tags === undefined) return REASONING_TAGS;
  if (Array.isArray(tags) && tags.length <= MAX_PAIRS && tags.every(isPair)) return tags as ReasoningTags;
  throw invalid(
    'reasoningTags must list up to 64 [opener, closer] pairs, each tag one trimmed line of 1 to 64 characters',
  );
}

/** Tokens that end a model's turn, which some servers leave in the text. */
// prettier-ignore
export const END_TOKENS = [
  '</s>', '<eos>', '<end_of_turn>', '<turn|>', '<seed:eos>', '<｜end▁of▁sentence｜>', '<|end▁of▁sentence|>',
  '<|im_end|>', '<|endoftext|>', '<|end_of_text|>', '<|eot_id|>', '<|eom_id|>', '<|eot|>', '<|end|>', '<|return|>',
  '<|call|>', '<|end_of_turn|>', '<|END_OF_TURN_TOKEN|>', '<|observation|>', '<|user|>', '<|role_end|>', '<|eom|>',
  '</longcat_s>',
];
