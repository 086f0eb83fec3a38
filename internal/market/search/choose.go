package search

import (
	"slices"

	"github.com/wayfare-market/wayfare/fit"
)

// maxContenders is how many candidates a resolution gives.
const maxContenders = 5

// judge puts the test of fit to each candidate. It has no inputs to go by, so it is sure less often than an agent.
func judge(q query, candidates []candidate) {
	request := fit.Request{Intent: q.text}
	if q.site != "" {
		request.URL = "https://" + q.site
	}
	for i, verdict := range fit.Judge(request, asSkills(candidates)) {
		candidates[i].verdict = verdict
	}
}

func asSkills(candidates []candidate) []fit.Skill {
	skills := make([]fit.Skill, len(candidates))
	for i, c := range candidates {
		skills[i] = fit.Skill{Site: c.site, Description: c.description, Writes: c.writes, Unverified: !c.verified()}
	}
	return skills
}

// choose returns the one candidate that surely fits, or else those that the caller should see.
func choose(ranked []candidate) (contenders []candidate, sure bool) {
	verdicts := make([]fit.Verdict, len(ranked))
	for i, c := range ranked {
		verdicts[i] = c.verdict
	}
	// A verified skill may fit in other words, and copying the intent's words must not beat it.
	if i, ok := fit.Choose(asSkills(ranked), verdicts); ok && (ranked[i].verified() || !slices.ContainsFunc(ranked, candidate.verified)) {
		return ranked[i : i+1], true
	}
	return page(ranked, maxContenders), false
}

// page returns the first of ranked. A write is never verified, so one that surely fits would be lost behind any
// verified skills on its topic. It takes the last place, if nothing on the page surely fits.
func page(ranked []candidate, size int) []candidate {
	if len(ranked) <= size {
		return ranked
	}
	if at := slices.IndexFunc(ranked, candidate.sure); at >= size && size > 1 {
		return append(ranked[:size-1:size-1], ranked[at])
	}
	return ranked[:size]
}
