import { TextBuffer } from '../../common/text-buffer.js';
import type { ClientEvent } from '../../stream/wire/client-events.js';

interface Delta {
  type: string;
  id?: string;
  text: string;
}

/** Collects a reply's events for its record, with deltas joined and with only the latest progress of each call. */
export class ReplyEvents {
  #events: ClientEvent[] = [];
  /** By a sub-agent's path: the delta that its last event was. */
  readonly #deltas = new Map<string, { delta: Delta; text: TextBuffer }>();
  readonly #progress = new Map<string, { data: unknown }>();

  /** Stamps the event with the time, unless it is a delta. */
  add(event: ClientEvent): void {
    const kept = this.#keep(event, '');
    if (kept) this.#events.push(kept);
  }

  /** What has been added since it was last called. */
  take(): ClientEvent[] {
    for (const path of this.#deltas.keys()) this.#closeDelta(path);
    this.#progress.clear();
    const events = this.#events;
    this.#events = [];
    return events;
  }

  /** Undefined if the event has gone into an earlier one. */
  #keep(event: ClientEvent, path: string): ClientEvent | undefined {
    if (event.type === 'childEvent') {
      const inner = this.#keep(event.event, `${path}${event.id}/`);
      return inner && { ...event, event: inner };
    }
    const open = this.#deltas.get(path);
    if (open?.delta.type === event.type && open.delta.id === (event as Delta).id) {
      open.text.append((event as Delta).text);
      return undefined;
    }
    if (event.type.endsWith('Delta')) return this.#openDelta({ ...event } as Delta, path) as ClientEvent;

    event.at = Date.now();
    if (event.type === 'toolProgress') {
      const earlier = this.#progress.get(path + event.id);
      if (earlier) return void Object.assign(earlier, event);
      this.#progress.set(path + event.id, event);
    }
    this.#closeDelta(path);
    // The events before it hold all of these.
    return event.type === 'runEnd'
      ? { ...event, state: { ...event.state, step: null, toolHistory: [] } }
      : event;
  }

  #openDelta(delta: Delta, path: string): Delta {
    this.#closeDelta(path);
    const text = new TextBuffer();
    text.append(delta.text);
    this.#deltas.set(path, { delta, text });
    return delta;
  }

  #closeDelta(path: string): void {
    const open = this.#deltas.get(path);
    if (open) open.delta.text = open.text.text;
    this.#deltas.delete(path);
  }
}
