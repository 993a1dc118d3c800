import { Command, Option } from 'commander';
import type { Agent } from '../agents/agent.js';
import type { AgentOptions } from '../agents/options.js';
import { createPlanExecuteAgent } from '../agents/plan/plan-execute-agent.js';
import { createReActAgent } from '../agents/react-agent.js';
import { createReflexionAgent } from '../agents/reflexion/reflexion-agent.js';
import { openaiChat } from '../clients/openai-chat.js';
import { fileMemory } from '../node/file-memory.js';
import { writeFileTool } from '../node/write-file.js';
import type { Model } from '../protocol/model.js';
import type { RunEnd } from '../protocol/run.js';
import { scriptedServer } from '../testing/scripted-server.js';
import { calculator } from '../toolbox/calculator.js';
import { tavily } from '../toolbox/tavily.js';
import { type SearchBackend, webSearch } from '../toolbox/web-search.js';
import { chooseModel, CLIENTS, type ModelFlags } from './choose-model.js';
import { DEMO_TASK, demoScript, demoSearch, hastyDemoScript } from './demo.js';
import { eventsOption, untilOption, wholeNumber } from './flags.js';
import { type OutputFlags, showEvents } from './output.js';
import { printJson, tell } from './terminal.js';

const AGENTS = { react: createReActAgent, plan: createPlanExecuteAgent, reflexion: createReflexionAgent };
const INTERRUPTED = 130;

interface Flags
  extends ModelFlags, OutputFlags, Pick<AgentOptions, 'until' | 'language' | 'maxSteps' | 'nativeTools'> {
  mode: keyof typeof AGENTS;
  memory?: string;
  workspace?: string;
}

function buildAgent(model: Model, search: SearchBackend | undefined, flags: Flags): Agent {
  const tools = [calculator()];
  if (search) tools.push(webSearch(search));
  if (flags.workspace) tools.push(writeFileTool(flags.workspace));
  const memory = flags.memory
    ? fileMemory(flags.memory, { onDamage: ({ message }) => tell(message) })
    : undefined;
  return AGENTS[flags.mode]({ ...flags, model, tools, memory });
}

async function runAgent(agent: Agent, task: string, flags: Flags): Promise<void> {
  const interruption = new AbortController();
  process.once('SIGINT', () => interruption.abort());
  const end = (await showEvents(agent.run(task, { signal: interruption.signal }), flags)) as RunEnd;
  if (flags.json) printJson(end, 2);
  if (end.outcome === 'aborted') process.exitCode = INTERRUPTED;
  else if (end.answer === null) throw new Error(`The run ended without an answer: ${end.outcome}`);
}

/** It runs its own task whatever was asked, so that no lesson or answer is filed under another question. */
async function runDemo(flags: Flags): Promise<void> {
  tell('No model is set, so the scripted model plays its one demonstration task, with real tools.');
  tell('To ask your own question, pass --provider and --model.\n');
  const script = flags.mode === 'reflexion' ? hastyDemoScript : demoScript;
  const server = await scriptedServer(script, { tokensPerSecond: 60 });
  try {
    const model = openaiChat({ model: 'scripted', baseUrl: server.url });
    await runAgent(buildAgent(model, demoSearch(), { ...flags, language: 'en' }), DEMO_TASK, flags);
  } finally {
    await server.close();
  }
}

async function run(question: string | undefined, flags: Flags, command: Command): Promise<void> {
  if (flags.memory && flags.mode !== 'reflexion') command.error('error: --memory needs --mode reflexion');
  const model = chooseModel(flags);
  if (!model) return runDemo(flags);
  const apiKey = process.env['TAVILY_API_KEY'];
  if (question === undefined) command.error('error: give a question to ask the model');
  await runAgent(buildAgent(model, apiKey ? tavily({ apiKey }) : undefined, flags), question, flags);
}

const KEYS_HELP = `
Keys come from the environment: STEPSTREAM_API_KEY or, with no base URL, OPENAI_API_KEY,
ANTHROPIC_API_KEY or GEMINI_API_KEY. TAVILY_API_KEY adds the tool web_search.`;

export function runCommand(): Command {
  const provider = new Option('--provider <api>', 'the API to speak; openai-chat if only a model is named');
  return new Command('run')
    .description('Run an agent and show it live. With no model set, a scripted one plays a demonstration.')
    .argument('[question]')
    .addOption(provider.choices(Object.keys(CLIENTS)).env('STEPSTREAM_PROVIDER'))
    .addOption(new Option('--model <name>', "the model's name").env('STEPSTREAM_MODEL'))
    .addOption(new Option('--base-url <url>', "the API's address").env('STEPSTREAM_BASE_URL'))
    .addOption(new Option('--mode <agent>', 'the agent').choices(Object.keys(AGENTS)).default('react'))
    .option('--memory <file>', "keep Reflexion's lessons in this JSON Lines file")
    .option('--workspace <folder>', 'add the tool write_file, confined to this folder')
    .option('--native-tools', "use the provider's own tool calls")
    .addOption(new Option('--language <code>', "the prompts' language").choices(['en', 'zh']).default('en'))
    .option('--max-steps <count>', 'steps in one ReAct loop (default: 8)', wholeNumber)
    .addOption(untilOption('observation'))
    .option('--json', 'print only the runEnd event')
    .addOption(eventsOption())
    .addHelpText('after', KEYS_HELP)
    .action(run);
}
