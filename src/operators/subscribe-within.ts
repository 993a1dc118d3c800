import { Observable, type Observer, type Subscription } from 'rxjs';

/**
 * Subscribes for as long as `owner` is open. The link is made before the source runs, so that a synchronous
 * source stops too, which `owner.add(source.subscribe(…))` cannot do.
 */
export function subscribeWithin<T>(owner: Subscription, source: Observable<T>, observer: Observer<T>): void {
  new Observable<T>((inner) => {
    owner.add(inner);
    if (!inner.closed) source.subscribe(inner);
  }).subscribe(observer);
}
