import { type ReactNode, useState } from 'react';
import type { Decisions, PendingAction } from 'stepstream/agents';

/** A card for each call that waits. The run goes on once all have a decision. */
export function Approvals({
  pending,
  onDecided,
}: {
  pending: PendingAction[];
  onDecided: (decisions: Decisions) => void;
}): ReactNode {
  const [decisions, setDecisions] = useState<Decisions>({});
  const decide = (id: string, isApproved: boolean): void => {
    const all = { ...decisions, [id]: isApproved };
    setDecisions(all);
    if (pending.every((call) => call.id in all)) onDecided(all);
  };

  return pending.map(({ id, action, input }) => (
    <div key={id} className="card notice approval" role="group" aria-label={`Approval for ${action}`}>
      <p>
        Allow <code>{action}</code> to run with this input?
      </p>
      <pre>{input}</pre>
      <div>
        <button className="primary" aria-pressed={decisions[id] === true} onClick={() => decide(id, true)}>
          Approve
        </button>
        <button aria-pressed={decisions[id] === false} onClick={() => decide(id, false)}>
          Deny
        </button>
      </div>
    </div>
  ));
}
