package search

import (
	"cmp"
	"slices"

	"github.com/wayfare-market/wayfare/fit"
)

const (
	// maxContenders is how many candidates a resolution gives.
	maxContenders = 5
	// mostJudged is how many verified candidates are tested for fit, and how many others. A sure fit has the query's
	// own words, so it is among the most relevant.
	mostJudged = 8
)

// judge puts the test of fit to the most relevant candidates. It has no inputs to go by, so it is sure less often than an agent.
func judge(q query, candidates []candidate) {
	request := fit.Request{Intent: q.text}
	if q.site != "" {
		request.URL = "https://" + q.site
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.relevance, a.relevance), cmp.Compare(a.skill, b.skill))
	})
	var judged []candidate
	var places []int
	taken := map[bool]int{}
	for i, c := range candidates {
		if taken[c.verified()]++; taken[c.verified()] <= mostJudged {
			judged, places = append(judged, c), append(places, i)
		}
	}
	for i, verdict := range fit.Judge(request, asSkills(judged)) {
		candidates[places[i]].verdict = verdict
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
