package correct

import (
	"cmp"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// provenanceAfter says which of a draft's constants may leave the machine. A value that was withheld stays so wherever
// it now stands, and one that the user has put in is theirs.
func provenanceAfter(earlier *skill.Skill, d draft) *skill.Provenance {
	known, now := assessmentsOf(earlier), sharing.Constants(d.Skill)
	after := *sharing.WithProvenance(earlier).Local.Provenance
	// A taught name may leave even if it repeats a withheld value, but a name from a correction may not.
	after.Taught = slices.DeleteFunc(slices.Clone(after.Taught), func(name string) bool {
		return cmp.Or(d.renamed[name], name) != name || !hasInput(d.Skill, name)
	})
	after.Assessments = nil
	for _, c := range now {
		a := assess(c, known, now, d)
		a.Constant = c
		after.Assessments = append(after.Assessments, a)
	}
	// A withheld value that is no longer sent may still be named in a description, now or after a later change.
	for _, a := range known {
		isStillWithheld := slices.ContainsFunc(after.Assessments, func(other skill.Assessment) bool {
			return other.Value == a.Value && other.Standing != skill.Shareable && other.Place != skill.InField
		})
		if a.Standing != skill.Shareable && a.Place != skill.InField && !isStillWithheld {
			a.Place, a.Name = skill.InProse, ""
			after.Assessments = append(after.Assessments, a)
		}
	}
	return &after
}

func assess(c skill.Constant, known []skill.Assessment, now []skill.Constant, d draft) skill.Assessment {
	isThis := func(a skill.Assessment) bool { return a.Constant == c }
	isWithheld := func(a skill.Assessment) bool { return a.Value == c.Value && a.Standing != skill.Shareable }
	hasMoved := func(a skill.Assessment) bool { return a.Value == c.Value && !slices.Contains(now, a.Constant) }
	for _, source := range []struct {
		among []skill.Assessment
		fits  func(skill.Assessment) bool
	}{{known, isThis}, {known, isWithheld}, {d.assessed, isThis}, {known, hasMoved}} {
		if at := slices.IndexFunc(source.among, source.fits); at >= 0 {
			return source.among[at]
		}
	}
	isName := slices.Contains([]skill.Place{skill.InName, skill.InFixed, skill.InDocument, skill.InField}, c.Place)
	switch byForm := sharing.ByForm(d.Skill, c); {
	case d.kind == skill.MakeConstant:
	case d.kind == skill.ChooseAnswer, !isName && byForm.Evidence == sharing.ProtocolEvidence:
		return byForm
	case isName:
		return skill.Assessment{Standing: skill.Unknown, Evidence: "you wrote it in a correction"}
	}
	return skill.Assessment{Standing: skill.Private, Evidence: "you set it in a correction"}
}

// assessmentsOf returns what is known of each of a skill's constants by itself, whatever others it repeats.
func assessmentsOf(s *skill.Skill) (all []skill.Assessment) {
	s = sharing.WithProvenance(s)
	stored := s.Local.Provenance.Assessments
	for _, c := range sharing.Constants(s) {
		a := sharing.ByForm(s, c)
		for _, other := range stored {
			if other.Constant == c {
				a = other
			}
		}
		all = append(all, a)
	}
	return all
}
