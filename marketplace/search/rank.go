package search

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/listing"
	"github.com/wayfare-market/wayfare/marketplace/policy"
)

const (
	// deprecationPenalty is the share of its score that a deprecated skill loses. A skill that an admin has just
	// deprecated still has good reliability and freshness, and would otherwise rank above an unverified one.
	deprecationPenalty = 0.5
)

// rank drops the candidates whose relevance is under the floor, and sorts the rest by tier and then by score (§3.3).
// Totals are rounded to three decimals, so that a negligible difference is left to the tie-breakers.
func rank(q query, candidates []candidate, weights policy.Rank, now time.Time) []candidate {
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool {
		return c.relevance < weights.Floor || c.relevance == 0
	})
	judge(q, candidates)
	for i := range candidates {
		candidates[i].score = candidates[i].scored(weights, now)
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.tier(q), b.tier(q)), cmp.Compare(b.score.Total, a.score.Total),
			cmp.Compare(b.completeness, a.completeness), cmp.Compare(b.schemaQuality, a.schemaQuality),
			cmp.Compare(b.record, a.record), cmp.Compare(b.score.Similarity, a.score.Similarity), cmp.Compare(a.skill, b.skill))
	})
	return candidates
}

// tier puts verified skills before all others, whatever the weights, and then those that surely fit before the rest.
// In a search by product, those from a vouched ground or the searched site then come first, since no other is bought
// unasked.
func (c candidate) tier(q query) (tier int) {
	if !c.verified() {
		tier += 4
	}
	if !c.sure() {
		tier += 2
	}
	if len(q.products) > 0 && !c.vouched && c.site != q.site {
		tier++
	}
	return tier
}

func (c candidate) scored(weights policy.Rank, now time.Time) api.Score {
	s := api.Score{Similarity: c.score.Similarity, Reliability: c.reliability}
	if c.verifiedAt != nil {
		s.Freshness = 1 / (1 + max(listing.DaysSince(c.verifiedAt, now), 0)/30)
	}
	if c.state == api.SkillActive {
		s.Verification = 1
		if c.drifted {
			s.Verification = 0.5
		}
	}
	total := weights.Similarity*s.Similarity + weights.Reliability*s.Reliability +
		weights.Freshness*s.Freshness + weights.Verification*s.Verification
	if c.state == api.SkillDeprecated {
		s.Penalty = total * deprecationPenalty
	}
	s.Total = math.Round((total-s.Penalty)*1000) / 1000
	return s
}
