import { type RefObject, useEffect, useRef, useState } from 'react';

const NEAR_END = 40;

/** Keeps a scrolling box at its end as it grows or comes back into view, unless the reader has scrolled up. */
export function useFollow(isOn: boolean): {
  box: RefObject<HTMLDivElement | null>;
  isFollowing: boolean;
  follow: () => void;
} {
  const box = useRef<HTMLDivElement>(null);
  const [isFollowing, setFollowing] = useState(true);

  useEffect(() => {
    const element = box.current!;
    if (!isOn) {
      element.scrollTo(0, 0);
      return undefined;
    }
    let previousTop = element.scrollTop;
    const noteScroll = (): void => {
      const { scrollHeight, scrollTop, clientHeight } = element;
      if (scrollHeight - scrollTop - clientHeight < NEAR_END) setFollowing(true);
      else if (scrollTop < previousTop) setFollowing(false);
      previousTop = scrollTop;
    };
    const sizes = new ResizeObserver(() => {
      if (!isFollowing) return;
      element.scrollTo(0, element.scrollHeight);
      previousTop = element.scrollTop;
    });
    sizes.observe(element);
    sizes.observe(element.firstElementChild!);
    element.addEventListener('scroll', noteScroll);
    return () => {
      sizes.disconnect();
      element.removeEventListener('scroll', noteScroll);
    };
  }, [isOn, isFollowing]);

  return { box, isFollowing: isFollowing || !isOn, follow: () => setFollowing(true) };
}
