import { type ReactNode, useEffect, useRef } from 'react';
import type { PendingAction } from 'stepstream/agents';

interface ApprovalsProps {
  pending: PendingAction[];
  decisions: Record<string, boolean>;
  onDecide: (id: string, isApproved: boolean) => void;
}

/** A card for each call that waits. */
export function Approvals({ pending, decisions, onDecide }: ApprovalsProps): ReactNode {
  const undecided = pending.filter(({ id }) => !(id in decisions));
  const nextId = undecided[0]?.id;
  const next = useRef<HTMLDivElement>(null);
  // The card takes the focus and not its button, so that a stray Enter approves nothing.
  useEffect(() => {
    const isTyping = document.activeElement?.matches('textarea:not(:placeholder-shown)');
    if (nextId !== undefined && !isTyping) next.current!.focus();
  }, [nextId]);

  return pending.map(({ id, action, input, repaired }) => (
    <div
      key={id}
      ref={id === nextId ? next : undefined}
      className="card notice approval"
      role="group"
      aria-label={`Approval for ${action}`}
      tabIndex={-1}
    >
      <p>
        Allow <code>{action}</code> to run with this input?
      </p>
      <pre>{repaired ?? input}</pre>
      <div>
        {[true, false].map((isApproved) => (
          <button
            key={String(isApproved)}
            className={isApproved === (decisions[id] ?? true) ? 'primary' : undefined}
            aria-pressed={decisions[id] === isApproved}
            disabled={nextId === undefined}
            onClick={() => onDecide(id, isApproved)}
          >
            {isApproved ? 'Approve' : 'Deny'}
          </button>
        ))}
        {id in decisions && (
          <small className="decision">
            {decisions[id] ? 'Approved.' : 'Denied.'}{' '}
            {undecided.length > 0 && `${undecided.length} more to decide.`}
          </small>
        )}
      </div>
    </div>
  ));
}
