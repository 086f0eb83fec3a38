package search

import (
	"cmp"
	"slices"

	"github.com/wayfare-market/wayfare/fit"
)

const (
	// maxContenders is how many candidates Resolve returns when none surely fits.
	maxContenders = 5
	// maxJudged is how many verified candidates are tested for fit, and also how many unverified ones. Testing only the
	// most relevant is enough: a skill that surely fits shares the query's words, and so is among them.
	maxJudged = 8
)

// judge tests whether the most relevant candidates fit the intent. The market never sees a caller's inputs, so it is
// sure less often than the same test is in an agent.
func judge(q query, candidates []candidate) {
	request := fit.Request{Intent: q.text}
	if q.site != "" && len(q.products) == 0 {
		request.URL = "https://" + q.site
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.relevance, a.relevance), cmp.Compare(a.skill, b.skill))
	})
	var judged []candidate
	var places []int
	taken := map[bool]int{}
	for i, c := range candidates {
		if taken[c.verified()]++; taken[c.verified()] <= maxJudged {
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
	// An unverified skill is not chosen while any verified one is a candidate. The verified skill may do the task and
	// only describe it in other words, whereas anybody can list a description that copies a likely intent.
	anyVerified := slices.ContainsFunc(ranked, candidate.verified)
	if i, ok := fit.Choose(asSkills(ranked), verdicts); ok && (ranked[i].verified() || !anyVerified) {
		return ranked[i : i+1], true
	}
	return page(ranked, maxContenders), false
}

// page returns the first size candidates. Verified skills rank first, and a write is never verified, so a write that
// surely fits could be pushed off the page by reads on the same topic. If nothing on the page surely fits, the first
// candidate that does is therefore given the last place.
func page(ranked []candidate, size int) []candidate {
	if len(ranked) <= size {
		return ranked
	}
	if at := slices.IndexFunc(ranked, candidate.sure); at >= size && size > 1 {
		return append(ranked[:size-1:size-1], ranked[at])
	}
	return ranked[:size]
}
