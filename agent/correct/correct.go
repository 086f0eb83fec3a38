// Package correct makes a user's changes to a skill, and makes them again in a version that is learned later.
//
// Every change, whether an edit, an imported file or an undo, becomes a skill only through admit. So none can make a
// write pass for a read, let a withheld value leave, or send a secret anywhere new. The package does no I/O.
package correct

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
)

// A draft is a changed skill that has not been admitted.
type draft struct {
	*skill.Skill
	kind skill.CorrectionKind
	// renamed maps the earlier version's names for its inputs to the draft's.
	renamed map[string]string
	// assessed is what learning, or an earlier version, knew of the draft's constants.
	assessed []skill.Assessment
	// steered says how a value that was made a constant turns its request into a write, if it does.
	steered string
}

// restored is the kind of a draft that is an earlier version, with its own Local.
const restored skill.CorrectionKind = "undo"

// Trust says whose requests a skill sends.
type Trust bool

// A skill is Own if it was taught here, and Foreign if it was bought or has replaced one that was.
const (
	Own     Trust = true
	Foreign Trust = false
)

// admit is the one way from a version of a skill to the next. It refuses a draft that would expose a secret, and
// gives any other all that was held against the earlier version.
func admit(earlier *skill.Skill, d draft, trust Trust) (*skill.Skill, error) {
	d.ID = earlier.ID
	if d.Relabel(); d.renamed == nil {
		d.renamed = matchInputs(earlier, d.Skill)
	}
	if err := d.Validate(); err != nil {
		return nil, err
	}
	before := earlier.Clone()
	before.Rename(d.renamed)
	if d.kind != restored {
		if err := cmp.Or(guardSecrets(earlier, before, d), checkInputsUsed(before, d.Skill)); err != nil {
			return nil, err
		}
		d.Local = carriedFacts(earlier, before, d)
	}
	d.Local.Provenance = provenanceAfter(earlier, d)
	holdVerdict(earlier, before, d, trust)
	d.Relabel()
	return d.Skill, nil
}

// Apply returns the skill with the corrections made in order, or an error that says why one cannot be.
func Apply(s *skill.Skill, trust Trust, corrections ...skill.Correction) (*skill.Skill, error) {
	for _, c := range corrections {
		d, err := draftOf(s, c)
		if err != nil {
			return nil, err
		}
		next, err := admit(s, d, trust)
		if err != nil {
			return nil, err
		}
		made := append(slices.Clone(s.Local.Corrections.Made), c)
		next.Local.Corrections = skill.Corrections{Original: s.Uncorrected().Clone(), Made: made}
		s = next
	}
	return s, nil
}

// Restore returns an earlier version of a skill, with all that is held against the current one.
func Restore(current, earlier *skill.Skill, trust Trust) (*skill.Skill, error) {
	d := draft{Skill: earlier.Clone(), kind: restored, assessed: assessmentsOf(earlier)}
	d.Local = earlier.Local
	return admit(current, d, trust)
}

// Carry makes an old version's corrections in one that has just been learned or delivered. Those that no longer fit
// are listed as Lost.
func Carry(old, s *skill.Skill, trust Trust) *skill.Skill {
	made := slices.DeleteFunc(slices.Clone(old.Local.Corrections.Made), isAlignment)
	if len(made) == 0 || s.Local.Corrections.Original != nil {
		return s
	}
	if names := alignment(old, s); len(names) > 0 {
		made = slices.Insert(made, 0, skill.Correction{Kind: skill.AlignInputs, Names: names})
	}
	carried := *s
	carried.Local.Corrections = skill.Corrections{Original: s.Clone()}
	s = &carried
	var lost []skill.Correction
	for _, c := range made {
		c, gone := splitRenames(s, c)
		if len(gone.Names) > 0 {
			if lost = append(lost, gone); len(c.Names) == 0 {
				continue
			}
		}
		next, err := Apply(s, trust, c)
		switch {
		case err == nil:
			s = next
		case !errors.Is(err, errAlreadySo) && !isAlignment(c):
			lost = append(lost, c)
		}
	}
	s.Local.Corrections.Lost = lost
	return s
}

// splitRenames divides a renaming into the names that a skill has and those that it lacks, so that the loss of one
// field does not cost the others their names.
func splitRenames(s *skill.Skill, c skill.Correction) (fitting, gone skill.Correction) {
	if c.Kind != skill.RenameInputs && c.Kind != skill.RenameFields {
		return c, gone
	}
	fitting, gone = skill.Correction{Kind: c.Kind, Names: map[string]string{}}, skill.Correction{Kind: c.Kind, Names: map[string]string{}}
	for from, to := range c.Names {
		if hasInput(s, from) || hasField(s.Outcome, from) {
			fitting.Names[from] = to
		} else {
			gone.Names[from] = to
		}
	}
	return fitting, gone
}

// errAlreadySo means that a new version needs no correction, since it was taught that way.
var errAlreadySo = errors.New("the skill is already so")

func isAlignment(c skill.Correction) bool { return c.Kind == skill.AlignInputs }

// alignment maps each input that a new version has under its corrected name back to the name it had at first.
func alignment(old, s *skill.Skill) map[string]string {
	sameUse, names := matchInputs(old, s), map[string]string{}
	for _, in := range old.Inputs {
		first := in.Name
		for _, c := range slices.Backward(old.Local.Corrections.Made) {
			if c.Kind == skill.MakeInput && c.Name == first {
				break
			}
			if earlier, renamed := inverse(c.Names)[first]; renamed && c.Kind == skill.RenameInputs {
				first = earlier
			}
		}
		_, has := s.Input(in.Name)
		if now, isMatched := sameUse[in.Name]; has && first != in.Name && (!isMatched || now == in.Name) {
			names[in.Name] = first
		}
	}
	return names
}

func inverse(names map[string]string) map[string]string {
	inverted := map[string]string{}
	for from, to := range names {
		inverted[to] = from
	}
	return inverted
}

// Summary says what corrections do, without any of their values.
func Summary(corrections ...skill.Correction) string {
	var all []string
	for _, c := range corrections {
		var pairs []string
		for _, from := range slices.Sorted(maps.Keys(c.Names)) {
			pairs = append(pairs, from[strings.LastIndex(from, "/")+1:]+" to "+c.Names[from])
		}
		if text := map[skill.CorrectionKind]string{
			skill.RenameInputs: "renamed the input " + strings.Join(pairs, ", "),
			skill.RenameFields: "renamed the field " + strings.Join(pairs, ", "),
			skill.MakeConstant: fmt.Sprintf("made %s fixed", c.Name),
			skill.MakeInput:    fmt.Sprintf("made %s an input", c.Name),
			skill.Describe:     "changed the description",
			skill.ChooseAnswer: "chose another answer",
			skill.EditFile:     "imported a file",
		}[c.Kind]; text != "" {
			all = append(all, text)
		}
	}
	return strings.Join(all, "; ")
}

// ChangesTask reports whether any of the corrections changes what is asked of the site or read from it, and not only
// what something is called.
func ChangesTask(corrections []skill.Correction) bool {
	return slices.ContainsFunc(corrections, func(c skill.Correction) bool {
		return slices.Contains([]skill.CorrectionKind{skill.MakeConstant, skill.MakeInput, skill.ChooseAnswer, skill.EditFile}, c.Kind)
	})
}
