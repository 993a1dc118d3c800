import { TextBuffer } from '../../common/text-buffer.js';
import type { Action, Listener, Step, StepEvent } from '../../protocol/step.js';
import type { OutputReader } from '../output.js';
import { CallRedactor } from './call-redactor.js';
import type { FieldReplacer } from './field-replacer.js';
import type { Redactor } from './redactor.js';

type TextType = 'reasoningDelta' | 'textDelta' | 'thoughtDelta' | 'answerDelta';

/** Stands between a parser and its listener. Each kind of text has a replacer of its own. */
export class StepRedactor {
  readonly #listener: Listener;
  readonly #calls: CallRedactor;
  /** The ids of the calls to no tool, whose input goes out only when it is whole. */
  readonly #strays = new Set<string>();
  readonly #replacers: Record<TextType, FieldReplacer>;
  /** The kinds whose replacer may hold text, in the order in which they began. */
  readonly #open = new Set<TextType>();
  readonly #thought = new TextBuffer();
  #rawThoughtLength = 0;
  readonly #answer = new TextBuffer();
  /** What streamed as the answer and was cancelled, which beside a call is the step's thought. */
  readonly #prose = new TextBuffer();

  constructor(
    listener: Listener,
    redactor: Redactor,
    output: OutputReader | undefined,
    calls = new CallRedactor(redactor, new Map()),
  ) {
    this.#calls = calls;
    this.#listener = listener;
    this.#replacers = {
      reasoningDelta: redactor.open(),
      textDelta: redactor.open(),
      thoughtDelta: redactor.open(),
      answerDelta: redactor.open(output),
    };
  }

  readonly read = (event: StepEvent): void => {
    switch (event.type) {
      case 'reasoningDelta':
        // It can come in the middle of another text, which then goes on.
        return this.#push(event.type, event.text);
      case 'thoughtDelta':
      case 'textDelta':
      case 'answerDelta':
        this.#release(event.type);
        return this.#push(event.type, event.text);
      case 'actionStart':
        this.#release();
        if (!this.#calls.toolOf(event.action)) this.#strays.add(event.id);
        return this.#listener({ ...event, action: this.#calls.name(event.action) });
      case 'actionInputDelta':
        return this.#strays.has(event.id) ? undefined : this.#listener(event);
      case 'actionReady': {
        const ready = this.#actionOf(event);
        if (this.#strays.has(event.id) && ready.input)
          this.#listener({ type: 'actionInputDelta', id: event.id, text: ready.input });
        return this.#listener(ready);
      }
      case 'actionCancelled':
        return this.#listener({ ...event, action: this.#calls.name(event.action) });
      case 'answerCancelled':
        this.#release();
        this.#prose.append(this.#answer.take());
        return this.#listener(event);
      case 'finalAnswer':
        this.#release();
        return this.#listener({ ...event, text: this.#answer.text });
      case 'settled':
        this.#release();
        return this.#listener({
          ...event,
          step: this.#settledStep(event.step),
          actions: event.actions.map((action) => this.#actionOf(action)),
        });
      default:
        return this.#listener(event);
    }
  };

  /** The step with the text that has gone out in the place of the model's own. */
  stepOf(raw: Step): Step {
    const isLabelled = raw.thought.length === this.#rawThoughtLength;
    return {
      ...raw,
      thought: isLabelled ? this.#thought.text : this.#prose.text + this.#answer.text,
      final_answer: raw.final_answer === null ? null : this.#answer.text,
    };
  }

  /** The reply was cut short, so what is held may be the start of a match, and is never sent. */
  dropHeld(): void {
    this.#open.clear();
  }

  #actionOf<Written extends Action>(written: Written): Written {
    const { action, input } = written;
    return { ...written, action: this.#calls.name(action), input: this.#calls.input(action, input) };
  }

  #settledStep(raw: Step): Step {
    const { action, action_input: input } = raw;
    return {
      ...this.stepOf(raw),
      action: action && this.#calls.name(action),
      action_input: this.#calls.input(action ?? '', input),
    };
  }

  #push(type: TextType, text: string): void {
    if (type === 'thoughtDelta') {
      this.#rawThoughtLength += text.length;
      this.#prose.take();
    }
    this.#open.add(type);
    this.#send(type, this.#replacers[type].push(text));
  }

  /** Something else has begun, so the texts before it go out whole, and events keep their order. */
  #release(except?: TextType): void {
    for (const type of this.#open) {
      if (type === except) continue;
      this.#open.delete(type);
      this.#send(type, this.#replacers[type].interrupt());
    }
  }

  #send(type: TextType, text: string): void {
    if (!text) return;
    if (type === 'thoughtDelta') this.#thought.append(text);
    else if (type === 'answerDelta') this.#answer.append(text);
    this.#listener({ type, text });
  }
}
