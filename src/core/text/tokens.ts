/** The tags that open and close a model's reasoning, when it comes in the text. */
export const REASONING_TAGS = [
  ['<think>', '</think>'],
  ['<thinking>', '</thinking>'],
  ['<Think>', '</Think>'],
  ['<Thinking>', '</Thinking>'],
  ['<thought>', '</thought>'],
  ['<reasoning>', '</reasoning>'],
  ['<seed:think>', '</seed:think>'],
  ['<think:opensource>', '</think:opensource>'],
  ['<longcat_think>', '</longcat_think>'],
  ['[THINK]', '[/THINK]'],
  ['◁think▷', '◁/think▷'],
  ['<|begin_of_thought|>', '<|end_of_thought|>'],
  ['<|START_THINKING|>', '<|END_THINKING|>'],
] as const;

/** Tokens that end a model's turn, which some servers leave in the text. */
// prettier-ignore
export const END_TOKENS = [
  '</s>', '<eos>', '<end_of_turn>', '<turn|>', '<seed:eos>', '<｜end▁of▁sentence｜>', '<|end▁of▁sentence|>',
  '<|im_end|>', '<|endoftext|>', '<|end_of_text|>', '<|eot_id|>', '<|eom_id|>', '<|eot|>', '<|end|>', '<|return|>',
  '<|call|>', '<|end_of_turn|>', '<|END_OF_TURN_TOKEN|>', '<|observation|>', '<|user|>', '<|role_end|>', '<|eom|>',
  '</longcat_s>',
];
