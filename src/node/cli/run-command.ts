import { Command, Option } from 'commander';
import type { Agent } from '../../agents/agent.js';
import { createAgent, createReActAgent } from '../../agents/create-agent.js';
import type { AgentOptions } from '../../agents/options.js';
import { createPlanExecuteAgent } from '../../agents/plan/plan-execute-agent.js';
import { createReflexionAgent } from '../../agents/reflexion/reflexion-agent.js';
import { openaiChat } from '../../stream/providers/openai-chat/client.js';
import { chooseModel, CLIENTS, type ModelFlags } from '../demo/choose-model.js';
import { DEMONSTRATIONS } from '../demo/demonstrations.js';
import { demoScript } from '../demo/script.js';
import { demoTools } from '../demo/tools.js';
import { fileMemory } from '../file-memory.js';
import { writeFileTool } from '../write-file.js';
import type { Model } from '../../protocol/model.js';
import type { RunEnd } from '../../protocol/run.js';
import type { Tool } from '../../protocol/tool.js';
import { scriptedServer } from '../testing/scripted-server.js';
import { dialectOption } from './dialect-flag.js';
import { eventsOption, maxActionsOption, untilOption, wholeNumber } from './flags.js';
import { type OutputFlags, showEvents } from './output.js';
import { exitOnLostOutput, printJson, tell } from './terminal.js';

const MODES = ['agent', 'react', 'plan', 'reflexion'] as const;
const INTERRUPTED = 130;
/** A run whose answer nobody got has not succeeded. */
const BROKEN_PIPE = 141;

type LoopFlags = Pick<
  AgentOptions,
  'until' | 'language' | 'maxSteps' | 'maxActions' | 'nativeTools' | 'dialect'
>;

interface Flags extends ModelFlags, OutputFlags, LoopFlags {
  mode: (typeof MODES)[number];
  memory?: string;
  workspace?: string;
}

function buildAgent(model: Model, tools: Tool[], flags: Flags): Agent {
  const { mode, memory, workspace, until, language, maxSteps, maxActions, nativeTools, dialect } = flags;
  if (workspace) tools.push(writeFileTool(workspace));
  const options = { model, tools, until, language, maxSteps, maxActions, nativeTools, dialect };
  if (mode === 'agent') return createAgent(options);
  if (mode === 'react') return createReActAgent(options);
  if (mode === 'plan') return createPlanExecuteAgent(options);
  const onDamage = ({ message }: { message: string }): void => tell(message);
  return createReflexionAgent({ ...options, memory: memory ? fileMemory(memory, { onDamage }) : undefined });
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
  const server = await scriptedServer((request) => demoScript(request, flags.mode === 'reflexion'), {
    tokensPerSecond: 60,
  });
  try {
    const model = openaiChat({ model: 'scripted', baseUrl: server.url });
    // The script knows neither another language nor a dialect.
    const known = {
      language: 'en',
      dialect: undefined,
      nativeTools: flags.nativeTools || undefined,
    } as const;
    await runAgent(
      buildAgent(model, demoTools(true), { ...flags, ...known }),
      DEMONSTRATIONS[0]!.question,
      flags,
    );
  } finally {
    await server.close();
  }
}

async function run(question: string | undefined, flags: Flags, command: Command): Promise<void> {
  exitOnLostOutput(BROKEN_PIPE);
  if (flags.memory && flags.mode !== 'reflexion') command.error('error: --memory needs --mode reflexion');
  const model = chooseModel(flags);
  if (!model) return runDemo(flags);
  if (question === undefined) command.error('error: give a question to ask the model');
  await runAgent(buildAgent(model, demoTools(false), flags), question, flags);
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
    .addOption(new Option('--mode <agent>', 'the agent').choices(MODES).default('react'))
    .option('--memory <file>', "keep Reflexion's lessons in this JSON Lines file")
    .option('--workspace <folder>', 'add the tool write_file, confined to this folder')
    .option('--native-tools', "use the provider's own tool calls (default with --mode agent)")
    .option('--no-native-tools', 'with --dialect, write the tools into the prompt instead')
    .addOption(dialectOption())
    .addOption(maxActionsOption())
    .addOption(new Option('--language <code>', "the prompts' language").choices(['en', 'zh']).default('en'))
    .option('--max-steps <count>', 'steps in one ReAct loop (default: 8)', wholeNumber)
    .addOption(untilOption('observation'))
    .option('--json', 'print only the runEnd event')
    .addOption(eventsOption())
    .addHelpText('after', KEYS_HELP)
    .action(run);
}
