// Package learn turns recordings of a browser into skills, with no I/O and no model.
//
// Every value in a skill's requests is explained: it is an input, a secret in
// the vault, bound from an earlier response, generated, or a constant. A constant
// stays on this machine unless the recordings show that it is the site's own.
// An explanation counts only if it holds in every recording.
package learn

import (
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// Learn returns the skills in recordings, or a *RefusalError.
//
// Recordings with inputs or an answer are performances of one task, and give
// one skill. Without either, each first-party data route becomes a skill, and
// the one nearest to the intent comes first.
func Learn(recordings []Recording, intent string) ([]*skill.Skill, error) {
	if !slices.ContainsFunc(recordings, func(r Recording) bool { return len(r.Exchanges) > 0 }) {
		return nil, refuse(CodeNoRequests, "the capture holds no requests")
	}
	intent = words.Squeeze(intent)
	takes := make([]*take, len(recordings))
	for i, recording := range recordings {
		takes[i] = newTake(recording)
	}
	all := classifyAll(takes, recordings, intent)
	if !slices.ContainsFunc(takes, func(t *take) bool { return len(t.inputs) > 0 || t.answer != "" }) {
		return survey(takes, intent, all)
	}
	if err := checkExamples(takes); err != nil {
		return nil, err
	}
	s, err := skillForTask(takes, intent, all)
	if err != nil {
		return nil, err
	}
	return []*skill.Skill{s}, nil
}

func checkExamples(takes []*take) error {
	names := takes[0].inputNames()
	for i, t := range takes {
		if !slices.Equal(t.inputNames(), names) {
			return refuse(CodeBadExamples, "recording %d names other inputs than the first, which has: %s", i+1, strings.Join(names, ", "))
		}
		if len(t.calls) == 0 {
			return refuse(CodeNoData, "recording %d holds no page or API request that was answered", i+1)
		}
		for _, name := range names {
			if strings.TrimSpace(t.inputs[name]) == "" {
				return refuse(CodeBadExamples, "input %s is empty in recording %d, so it cannot be found in the requests", name, i+1)
			}
		}
	}
	return nil
}

func (t *take) inputNames() []string { return slices.Sorted(maps.Keys(t.inputs)) }

// classifyAll says what each call is: a sign-in, a renewal, a read or a write. It notes that in the examples,
// and returns what they show of how the site knew its user. examples are the decoded recordings, in the same order.
func classifyAll(examples []*take, recordings []Recording, intent string) accesses {
	classifyCalls(examples, recordings, intent)
	all := findAccess(examples, recordings)
	findOrigins(examples, recordings, all)
	return all
}

// classifyCalls finds each example's sign-in and private values, and then its writes.
func classifyCalls(examples []*take, recordings []Recording, intent string) {
	for _, t := range examples {
		t.findLogin()
	}
	for _, t := range examples {
		t.findPrivate(examples)
	}
	judgeCalls(examples, recordings, intent)
}

// skillForTask makes the one skill that does what the examples did.
func skillForTask(examples []*take, intent string, all accesses) (*skill.Skill, error) {
	p, err := learnTask(examples)
	if err != nil {
		return nil, err
	}
	return p.finish(intent, all)
}
