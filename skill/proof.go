package skill

// A ReadProof is the outcome of running a read against its site, with values that no recording used.
type ReadProof struct {
	Verdict ProofVerdict `json:"verdict"`
	// Evidence says what each run showed. It names inputs, and holds none of their values.
	Evidence []string `json:"evidence"`
}

// Last returns the last piece of evidence. A proof stops at a refutation, so for a refuted skill it is the cause.
func (p ReadProof) Last() string {
	if len(p.Evidence) == 0 {
		return ""
	}
	return p.Evidence[len(p.Evidence)-1]
}

// A ProofVerdict says how far a proof got.
type ProofVerdict string

// The verdicts.
const (
	// Proven means that the answer follows every input, and that nonsense is not taken for an answer.
	Proven ProofVerdict = "proven"
	// Open means that nothing spoke against the skill, but something could not be tried.
	Open ProofVerdict = "open"
	// Refuted means that the skill gave a wrong answer, or none where the browser had one.
	Refuted ProofVerdict = "refuted"
)
