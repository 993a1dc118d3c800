// Import this before any peer. Several call out by default.
Object.assign(process.env, {
  MASTRA_TELEMETRY_DISABLED: '1',
  MASTRA_OFFLINE: '1',
  OPENAI_AGENTS_DISABLE_TRACING: '1',
  LANGSMITH_TRACING: 'false',
  LANGCHAIN_TRACING_V2: 'false',
});
globalThis.AI_SDK_LOG_WARNINGS = false;

const { fetch } = globalThis;
globalThis.fetch = (input, init) => {
  const { hostname } = new URL(input.url ?? input);
  return hostname === '127.0.0.1'
    ? fetch(input, init)
    : Promise.reject(new Error(`Refused a request to ${hostname}`));
};
