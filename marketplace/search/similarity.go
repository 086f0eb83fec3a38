package search

import "slices"

const (
	// wordsLift is how far matching words raise a skill's score. With all the query's words, it closes this share of
	// the gap between its cosine and 1.
	wordsLift = 0.5
	// siteLift is a further share of that gap, for the query's words that any candidate of the same site has. One task
	// often needs several skills of one site.
	siteLift = 0.2
	// fullMatchTerms is how many of the query's terms make a full match when there is no cosine. If all had to match, a
	// long query could never reach the floor.
	fullMatchTerms = 5
)

// fuse combines the cosine and the word matches into each candidate's relevance and similarity. Only the similarity
// includes the lift from the site's other skills, so that lift cannot carry a skill over the floor. It combines scores
// and not ranks, as reciprocal rank fusion would, because the floor needs an absolute scale.
func fuse(terms []term, candidates []candidate) {
	// held says which terms the candidates of each site have. Verified and unverified candidates are separate groups,
	// so that listings which cost nothing to make neither lift verified skills nor gain from them.
	type group struct {
		site     string
		verified bool
	}
	groupOf := func(c candidate) group { return group{c.site, c.verified()} }
	held := map[group][]bool{}
	bm25 := make([]float64, len(candidates))
	var all, rarestHeld float64
	for i, c := range candidates {
		if held[groupOf(c)] == nil {
			held[groupOf(c)] = make([]bool, len(terms))
		}
		for j, t := range terms {
			if at := slices.Index(c.terms, t.stem); at >= 0 {
				bm25[i] += t.weight * float64(c.weights[at])
				held[groupOf(c)][j], rarestHeld = true, max(rarestHeld, t.weight)
			}
		}
	}
	// best is the score of a full match. Each term's weight is capped at that of the rarest term that some candidate
	// has: in a small catalogue, a word that no skill has would otherwise outweigh all the words that match.
	var best float64
	for j, t := range terms {
		all += t.weight
		if j < fullMatchTerms {
			best += min(t.weight, rarestHeld)
		}
	}
	for i := range candidates {
		c := &candidates[i]
		if c.cosine == nil {
			c.relevance = share(bm25[i], best)
			c.score.Similarity = c.relevance
			continue
		}
		var onSite float64
		for j, t := range terms {
			if held[groupOf(*c)][j] {
				onSite += t.weight
			}
		}
		cosine := min(max(*c.cosine, 0), 1)
		c.relevance = cosine + (1-cosine)*wordsLift*share(bm25[i], all)
		c.score.Similarity = c.relevance + (1-cosine)*siteLift*share(onSite, all)
	}
}

func share(part, whole float64) float64 {
	if part == 0 {
		return 0
	}
	return min(part/whole, 1)
}
