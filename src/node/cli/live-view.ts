import type { RunEvent } from '../../protocol/run.js';
import { type Colour, print } from './terminal.js';

const LABEL_WIDTH = 13;
const INDENT = `\n${' '.repeat(LABEL_WIDTH)}`;

const DELTAS: Record<Extract<RunEvent['type'], `${string}Delta`>, [label: string, colour: Colour]> = {
  reasoningDelta: ['Reasoning', 'gray'],
  textDelta: ['Text', 'gray'],
  thoughtDelta: ['Thought', 'cyan'],
  actionInputDelta: ['Input', 'yellow'],
  answerDelta: ['Answer', 'green'],
  planStepDelta: ['Result', 'green'],
  reflectionDelta: ['Lesson', 'magenta'],
};

interface Delta {
  type: keyof typeof DELTAS;
  id?: string;
  text: string;
}

/** Tells the lines of several calls apart. */
function tagOf({ id }: { id?: string }): string {
  return id === undefined ? '' : `[${id}] `;
}

/** Shows events as they come, each under a label. Text is indented, so it cannot pass for a label. */
export class LiveView {
  /** The delta whose line is still open. */
  #streaming: string | undefined;
  /** When each tool of this step started. */
  #toolStarts: number[] = [];

  show(event: RunEvent): void {
    if (event.type in DELTAS) return this.#stream(event as Delta);
    const tag = tagOf(event as { id?: string });
    switch (event.type) {
      case 'runStart':
        return this.#line('Task', 'bold', event.task);
      case 'stepStart':
        this.#toolStarts = [];
        return this.#heading(`Step ${event.iteration}`);
      case 'actionStart':
        return this.#line('Action', 'yellow', tag + event.action);
      case 'actionCancelled':
        return this.#line(
          'Cancelled',
          'red',
          `${tag}${event.action}, which the rest of the reply did not bear out`,
        );
      case 'answerCancelled':
        return this.#line('Taken back', 'gray', 'that was not the answer');
      case 'source':
        return this.#line('Source', 'blue', event.url);
      case 'inputRepaired':
        return this.#line('Repaired', 'yellow', tag + event.repaired);
      case 'toolStart':
        this.#toolStarts.push(performance.now());
        return this.#line('Tool', 'magenta', `${tag}${event.action} started`);
      case 'toolResult':
        return this.#line('Observation', 'blue', tag + event.observation);
      case 'toolError':
        return this.#line('Tool error', 'red', tag + event.error.message);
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
    const leads = this.#toolStarts.map((at) => Math.round(performance.now() - at));
    const tools = leads.length > 1 ? 'the tools' : 'the tool';
    if (leads.length)
      this.#line('Head start', 'magenta', `${tools} started ${leads.join(', ')} ms before the stream ended`);
  }

  #stream({ type, id, text }: Delta): void {
    const tag = tagOf({ id });
    if (this.#streaming !== type + tag) {
      this.endLine();
      const [label, colour] = DELTAS[type];
      print(label.padEnd(LABEL_WIDTH), colour);
      print(tag);
      this.#streaming = type + tag;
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
