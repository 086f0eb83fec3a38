package teach

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/verify/prove"
)

// Proved is the outcome of proving an installed skill.
type Proved struct {
	Skill string `json:"skill"`
	skill.ReadProof
	// Other is the run with the caller's second value.
	Other *replay.Result `json:"other,omitempty"`
	// SecondExample is set if one would settle what is open.
	SecondExample *SecondExample `json:"second_example,omitempty"`
}

// Prove tries an installed read that was taught here, and keeps the verdict. The inputs should have an answer, and
// default to the latest that had one. others are second values for some of them, and may be empty.
func (t *Teacher) Prove(ctx context.Context, id string, inputs, others map[string]string) (Proved, error) {
	entry, err := t.library.Get(id)
	if err != nil {
		return Proved{}, t.library.WithNearIDs(id, err)
	}
	if len(inputs) == 0 {
		inputs = t.library.Usages().Latest(entry.Skill.ID).Inputs
	}
	if err := checkProvable(entry, inputs, others); err != nil {
		return Proved{}, fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	report := prove.Read(ctx, t.runFrom(entry.Source), entry.Skill, prove.Example{Inputs: inputs, Others: others})
	if err := ctx.Err(); err != nil {
		return Proved{}, err
	}
	proved := Proved{
		Skill: entry.Skill.ID, ReadProof: report.Skill.Local.Proof, Other: report.Other, SecondExample: secondExampleFor(report),
	}
	return proved, t.library.KeepProof(entry, report.Skill)
}

// TaughtInputs returns inputs with which a skill was taught and had an answer, or nil if none are kept.
func (t *Teacher) TaughtInputs(entry library.Entry) map[string]string {
	for _, recording := range slices.Backward(t.recordings.In(t.library.Task(entry.Skill.ID).Recordings)) {
		// A correction may have renamed the inputs since.
		if recording.Answer != "" && len(recording.Inputs) > 0 && len(library.MissingInputs(entry.Skill.Inputs, recording.Inputs)) == 0 {
			return recording.Inputs
		}
	}
	return nil
}

func checkProvable(entry library.Entry, inputs, others map[string]string) error {
	s := entry.Skill
	switch {
	case entry.Source.Bought():
		return errors.New("this skill was bought, and it is the market that verifies it")
	case s.Rendered:
		return errors.New("this skill runs in a browser, so it has no requests to prove")
	case effects.MayWrite(s):
		return errors.New("only a read can be proved, and this skill is not shown to read")
	}
	if missing := library.MissingInputs(s.Inputs, inputs); len(missing) > 0 {
		return fmt.Errorf("give the input %s a value that has an answer", missing[0].Name)
	}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		if value, given := inputs[name]; !given || value == others[name] {
			return fmt.Errorf("a second value for %q needs a first one that differs from it", name)
		}
	}
	return nil
}

func (t *Teacher) runFrom(from library.Source) prove.Run {
	return func(ctx context.Context, s *skill.Skill, inputs map[string]string) replay.Result {
		return t.prover.Try(ctx, s, from, inputs)
	}
}

// proveLearned returns the skill with its proof, or an error if the proof refutes it.
func (t *Teacher) proveLearned(
	ctx context.Context, s *skill.Skill, recordings []trace.Recording, from library.Source, browsed *Browsed,
) (*skill.Skill, error) {
	example := prove.Example{Inputs: recordings[len(recordings)-1].Inputs, Recordings: recordings}
	report := prove.Read(ctx, t.runFrom(from), s, example)
	proof := report.Skill.Local.Proof
	if browsed.Proof = proof; proof.Verdict == skill.Refuted {
		return nil, errors.New(proof.Last())
	}
	browsed.SecondExample = secondExampleFor(report)
	return report.Skill, nil
}

// A SecondExample asks for the task to be done again, with another value of one input.
type SecondExample struct {
	Input string `json:"input"`
	// Suggested is a value that the site showed, if it showed any.
	Suggested string `json:"suggested,omitempty"`
}

func secondExampleFor(report prove.Report) *SecondExample {
	if report.Unsettled == "" || report.Skill.Local.Proof.Verdict != skill.Open {
		return nil
	}
	return &SecondExample{Input: report.Unsettled, Suggested: report.Suggested}
}

func (e *SecondExample) String() string {
	ask := "The input " + e.Input + " is not proven yet. Do the task again with another value"
	if e.Suggested != "" {
		ask += fmt.Sprintf(", such as %q", e.Suggested)
	}
	return ask + "."
}
