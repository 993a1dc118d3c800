import { finalize, lastValueFrom, type Observable, tap } from 'rxjs';
import type { RunEvent } from '../../protocol/run.js';
import { LiveView } from './live-view.js';
import { printJson } from './terminal.js';

export interface OutputFlags {
  json?: boolean;
  events?: boolean;
}

/** Shows the events as the flags ask, and gives the last. With `--json`, printing is left to the caller. */
export function showEvents(source: Observable<RunEvent>, { json, events }: OutputFlags): Promise<RunEvent> {
  const view = new LiveView();
  const show = (event: RunEvent): void => {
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
