import { finalize, lastValueFrom, type Observable, tap } from 'rxjs';
import type { AnyEvent } from '../protocol/run.js';
import { LiveView } from './live-view.js';
import { printJson } from './terminal.js';

export interface OutputFlags {
  json?: boolean;
  events?: boolean;
}

/** Shows the events as the flags ask, and gives the last. With `--json`, printing is left to the caller. */
export function showEvents(source: Observable<AnyEvent>, { json, events }: OutputFlags): Promise<AnyEvent> {
  const view = new LiveView();
  const show = (event: AnyEvent): void => {
    if (events) printJson(event);
    else if (!json) view.show(event);
  };
  return lastValueFrom(
    source.pipe(
      tap(show),
      finalize(() => view.endLine()),
    ),
  );
}
