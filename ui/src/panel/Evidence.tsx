import { useCan, useEvidence } from "../api/queries";
import type { EvidenceQuery, Proof } from "../api/types";
import { ago } from "../lib/time";
import { Badge, StateBadge } from "../components/Badges";
import { Code } from "../components/Code";
import { Loaded } from "../components/Feedback";
import { Paged } from "../components/Paged";
import { ProcessCard } from "../components/ProcessCard";
import { Section } from "../components/Section";

const ORIGINS = { parsed: "Parsed from SQL", declared: "Declared", reported: "Reported by the job" };

interface Props {
  edge: EvidenceQuery;
  title?: string;
  isRemoved?: boolean; // so only the older of two compared versions has it
}

/** Why edges exist: each process behind them, with its SQL. */
export function Evidence({ title = "Why it exists", isRemoved = false, edge }: Props) {
  return (
    useCan()("processes.read", "columns.read") && (
      <Section title={title}>
        <Proofs edge={edge} isRemoved={isRemoved} />
      </Section>
    )
  );
}

function Proofs({ edge, isRemoved }: { edge: EvidenceQuery; isRemoved: boolean }) {
  return (
    <Loaded query={useEvidence(edge, isRemoved)}>
      {({ proofs, total }) => (
        <>
          <Paged items={proofs} size={4} total={total}>
            {(proof, at) => (
              <ProofCard key={at} proof={proof} isRepeat={textOf(proof) === textOf(proofs[at - 1])} />
            )}
          </Paged>
          {!proofs.length && <p className="muted">You may not see the processes behind it.</p>}
        </>
      )}
    </Loaded>
  );
}

const textOf = (proof?: Proof) => JSON.stringify(proof?.statement?.pieces);

function ProofCard({ proof, isRepeat }: { proof: Proof; isRepeat: boolean }) {
  const { origin, masking, assumed, expired, sample, statement, last_seen } = proof;
  return (
    <ProcessCard process={proof.process}>
      {statement?.file && statement.file !== proof.process.name && (
        <p className="muted small wrap">{statement.file}</p>
      )}
      {statement && (isRepeat ? <p className="muted small">The same statement.</p> : <Code {...statement} />)}
      <div className="row wrapping">
        <Badge>{statement?.dialect === "python" ? "Read from Python" : ORIGINS[origin]}</Badge>
        {last_seen && <Badge>Seen {ago(last_seen)}</Badge>}
        {masking && <Badge title="A count or a hash: it does not give the values away">Masking</Badge>}
        {assumed && (
          <Badge tone="warn" title="A schema was missing, so a convention decided it">
            Assumed
          </Badge>
        )}
        {expired && <StateBadge state="expired" />}
        {sample && <Badge>Sample data</Badge>}
      </div>
    </ProcessCard>
  );
}
