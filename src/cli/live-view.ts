import type { AgentEvent } from '../protocol/run.js';
import { type Colour, print } from './terminal.js';

const LABEL_WIDTH = 13;
const INDENT = `\n${' '.repeat(LABEL_WIDTH)}`;

const DELTAS: Record<Extract<AgentEvent['type'], `${string}Delta`>, [label: string, colour: Colour]> = {
  reasoningDelta: ['Reasoning', 'gray'],
  textDelta: ['Text', 'gray'],
  thoughtDelta: ['Thought', 'cyan'],
  actionInputDelta: ['Input', 'yellow'],
  answerDelta: ['Answer', 'green'],
  planStepDelta: ['Result', 'green'],
  reflectionDelta: ['Lesson', 'magenta'],
};

/** Shows events as they come, each under a label. Text is indented, so it cannot pass for a label. */
export class LiveView {
  /** The delta whose line is still open. */
  #streaming: string | undefined;
  #toolStartedAt: number | undefined;

  show(event: AgentEvent): void {
    if (event.type in DELTAS) return this.#stream(event as { type: keyof typeof DELTAS; text: string });
    switch (event.type) {
      case 'runStart':
        return this.#line('Task', 'bold', event.task);
      case 'stepStart':
        this.#toolStartedAt = undefined;
        return this.#heading(`Step ${event.iteration}`);
      case 'actionStart':
        return this.#line('Action', 'yellow', event.action);
      case 'actionCancelled':
        return this.#line('Cancelled', 'red', `${event.action}, overruled by a final answer`);
      case 'inputRepaired':
        return this.#line('Repaired', 'yellow', event.repaired);
      case 'toolStart':
        this.#toolStartedAt = performance.now();
        return this.#line('Tool', 'magenta', `${event.action} started`);
      case 'toolResult':
        return this.#line('Observation', 'blue', event.observation);
      case 'toolError':
        return this.#line('Tool error', 'red', event.error.message);
      case 'settled':
        for (const { code, offset, message } of event.problems)
          this.#line('Problem', 'red', `${code} at ${offset}: ${message}`);
        this.#line('Settled', 'gray', JSON.stringify(event.step));
        return this.#showHeadStart();
      case 'recovery':
        return this.#line('Recovery', 'red', `${event.kind}: ${event.message.split('\n', 1)[0]}`);
      case 'warning':
        return this.#line('Warning', 'red', event.message);
      case 'planStep':
        return this.#line('Plan', 'magenta', `${event.index + 1}. ${event.text}`);
      case 'planRevised':
        return this.#line('Revised', 'magenta', event.steps.join('\n'));
      case 'planStepStart':
        return this.#heading(`Plan step ${event.index + 1}: ${event.text}`);
      case 'trialStart':
        return this.#heading(`Trial ${event.trial}`);
      case 'trialEnd':
        return event.accepted
          ? this.#line('Accepted', 'green', `trial ${event.trial}`)
          : this.#line('Rejected', 'red', event.feedback ?? '');
      case 'runEnd':
        return this.#heading(`Run ended: ${event.outcome}. Steps: ${event.state.iteration}.`);
    }
  }

  endLine(): void {
    if (this.#streaming) print('\n');
    this.#streaming = undefined;
  }

  #showHeadStart(): void {
    if (this.#toolStartedAt === undefined) return;
    const lead = Math.round(performance.now() - this.#toolStartedAt);
    this.#line('Head start', 'magenta', `the tool started ${lead} ms before the stream ended`);
  }

  #stream({ type, text }: { type: keyof typeof DELTAS; text: string }): void {
    if (this.#streaming !== type) {
      this.endLine();
      const [label, colour] = DELTAS[type];
      print(label.padEnd(LABEL_WIDTH), colour);
      this.#streaming = type;
    }
    print(text.replaceAll('\n', INDENT));
  }

  #line(label: string, colour: Colour, text: string): void {
    this.endLine();
    print(label.padEnd(LABEL_WIDTH), colour);
    print(`${text.replaceAll('\n', INDENT)}\n`);
  }

  #heading(text: string): void {
    this.endLine();
    print(`\n${text.replaceAll('\n', INDENT)}\n`, 'bold');
  }
}
