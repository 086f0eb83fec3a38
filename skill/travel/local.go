package travel

import (
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// local keeps what is known of the skill, and drops what is known only of its home.
func (m move) local(s, moved *skill.Skill) skill.Local {
	local := s.Local
	local.Proof, local.Exact, local.Recorded = skill.ReadProof{}, nil, nil
	local.Witnesses = slices.Clone(local.Witnesses)
	for i, witness := range local.Witnesses {
		local.Witnesses[i].URL = m.text(witness.URL)
	}
	local.Witnesses = slices.DeleteFunc(local.Witnesses, func(w skill.Witness) bool {
		return !strings.HasPrefix(w.URL, m.To.String()+"/")
	})
	if s.Local.Provenance == nil {
		return local
	}
	provenance := *sharing.Assessed(s, m.assessNew(s, moved)...).Local.Provenance
	provenance.Scripts = slices.Clone(provenance.Scripts)
	for i, script := range provenance.Scripts {
		provenance.Scripts[i] = m.text(script)
	}
	local.Provenance = &provenance
	return local
}

var byStrictness = []skill.Standing{skill.Shareable, skill.Unknown, skill.Doubtful, skill.Private}

// assessNew judges the constants that the move has made. The new address is no secret. Any other is as private as the
// constants that it may have come from: /git/ann is still Ann's as /ann.
func (m move) assessNew(s, moved *skill.Skill) (assessments []skill.Assessment) {
	before, after := sharing.Values(s), sharing.Constants(moved)
	prefix, _ := url.PathUnescape(m.To.Prefix) // A Base's prefix is valid.
	_, host, _ := strings.Cut(m.To.Origin, "://")
	address := append(strings.Split(prefix, "/"), prefix, host, m.To.Origin, m.To.String())
	for _, c := range after {
		isAssessed := slices.ContainsFunc(s.Local.Provenance.Assessments, func(a skill.Assessment) bool { return a.Constant == c })
		wasThere := slices.ContainsFunc(before, func(v sharing.Value) bool { return v.Constant == c })
		isAddress := slices.ContainsFunc(address, func(part string) bool { return bare(part) == bare(c.Value) })
		switch {
		case isAddress && (!wasThere || c.Place == skill.InPath):
			assessments = append(assessments, skill.Assessment{Constant: c, Standing: skill.Shareable, Evidence: "it is the site's address"})
		case !isAssessed && !wasThere:
			assessments = append(assessments, inherit(c, before, after))
		}
	}
	return assessments
}

func bare(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return !words.IsPart(r) })
}

// inherit gives a constant the strictest standing of those that have gone from its place.
func inherit(c skill.Constant, before []sharing.Value, after []skill.Constant) skill.Assessment {
	heir := skill.Assessment{Constant: c, Standing: skill.Shareable, Evidence: "it differs only in the site's address"}
	for _, v := range before {
		isGone := v.Place == c.Place && v.Name == c.Name && !slices.Contains(after, v.Constant)
		isStricter := slices.Index(byStrictness, v.Standing) > slices.Index(byStrictness, heir.Standing) ||
			v.Standing == heir.Standing && v.IsContested()
		if isGone && isStricter {
			heir.Standing, heir.Evidence = v.Standing, v.Evidence
		}
	}
	return heir
}
