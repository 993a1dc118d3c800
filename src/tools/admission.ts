import type { Tool, ToolCall } from '../protocol/tool.js';
import { type ActionRequest, ask, checkLimits, type Guards } from './guards.js';
import { hasSideEffects } from './lookup.js';
import { withTimeout } from './resilience.js';
import { type Arguments, GATES, type InputFacts, type Stages, stagesOf, unclosedInput } from './stages.js';

/** What only the caller of a tool can decide. */
export interface Admitter {
  guards: Guards;
  onRepair(repaired: string): void;
  /** Resolves when a tool with side effects may run. */
  awaitTurn(): Promise<void> | undefined;
  /** Resolves once a sensitive tool may run. */
  approve(tool: Tool, request: ActionRequest): Promise<void>;
}

/** Everything that stands between one action and its tool: parsing, guards, its turn and approval. */
export class Admission {
  readonly #request: ActionRequest;
  readonly #facts: InputFacts;
  readonly #admitter: Admitter;
  #admitted: { stages: Stages; args: Arguments } | undefined;
  #isApproved = false;

  constructor(request: ActionRequest, facts: InputFacts, admitter: Admitter) {
    this.#request = request;
    this.#facts = facts;
    this.#admitter = admitter;
    GATES.set(request.signal, (tool, input) => this.#pass(tool, input));
  }

  /** Admits the tool that the model named. Undefined if there is nothing to wait for. */
  admit(tool: Tool): Promise<unknown> | undefined {
    const { guards } = this.#admitter;
    checkLimits(this.#request, guards);
    if (!stagesOf(tool) && !tool.sensitive && !guards.filter && !guards.validate) return undefined;
    return this.#check(tool, this.#request.input, guards);
  }

  /** A defined tool is about to run: the one that was admitted, or one behind a wrapper. */
  #pass(tool: Tool, input: string | null): Arguments | Promise<Arguments> {
    const admitted = this.#admitted;
    if (admitted?.stages === stagesOf(tool) && input === this.#request.input) return admitted!.args;
    return this.#check(tool, input, {});
  }

  async #check(tool: Tool, input: string | null, { filter, validate }: Guards): Promise<Arguments> {
    const request = this.#request;
    const stages = stagesOf(tool);
    if (stages && this.#facts.unclosed) throw unclosedInput();

    const screen = async (_input: unknown, { signal }: ToolCall): Promise<Arguments> => {
      if (filter) await ask(filter, { ...request, signal }, 'The input was refused');
      const args = (await stages?.parse(input, this.#facts.isCall)) ?? { value: input };
      if (args.repaired !== undefined) this.#admitter.onRepair(args.repaired);
      if (validate)
        await ask(validate, { ...request, signal, args: args.value }, 'The action was judged unsuitable');
      return args;
    };
    // Approval is a person's, and so has no time-out.
    const timed = withTimeout(screen, `The checks of '${request.action}'`, stages?.timeout ?? Infinity);
    const args = (await timed(input, request)) as Arguments;

    if (hasSideEffects(tool)) await this.#admitter.awaitTurn();
    const isSensitive =
      tool.sensitive && (!tool.needsApproval || (await tool.needsApproval(args.value, request)));
    if ((isSensitive || tool.runsOnClient) && !this.#isApproved) {
      await this.#admitter.approve(tool, { ...request, args: args.value });
      this.#isApproved = true;
    }
    if (stages && input === request.input) this.#admitted ??= { stages, args };
    return args;
  }
}
