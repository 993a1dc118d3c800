/** What a server accepts. A client starts from what its API knows of the server, and learns the rest from retries. */
export const FULL_CAPABILITIES = {
  stop: true,
  stream_options: true,
  include: true,
  cache: true,
  /** Anthropic's `cache_control` on the request as a whole, and not only on its blocks. */
  topLevelCacheMark: true,
  streamArguments: true,
  outputSchema: true,
  /** A JSON Schema for the answer in a request that offers tools, which the model can then still call. */
  outputSchemaWithTools: true,
  forcedToolChoice: true,
  /** A forced choice of one tool, by its name. LM Studio can only be made to call some tool. */
  namedToolChoice: true,
  /** Call ids of any form, and a user's message straight after a result. Mistral's models take neither. */
  looseHistory: true,
  /** Past calls in a request that offers no tools. */
  callsWithoutTools: true,
  /** Past calls that have no signature. Gemini 3 wants a placeholder. */
  unsignedCalls: true,
  /** Past replies that have no `reasoning_content`. DeepSeek V4 wants an empty one. */
  repliesWithoutReasoning: true,
  /** Anthropic's `thinking.block_binding`, which drops thinking whose prefix has changed. */
  blockBinding: true,
  /** Anthropic's thinking blocks of past replies. */
  pastThinking: true,
  /** The largest `max_tokens`. 0 means that it is less than was asked for, and the server did not say what. */
  maxTokens: Infinity,
};

export type ServerCapabilities = typeof FULL_CAPABILITIES;
