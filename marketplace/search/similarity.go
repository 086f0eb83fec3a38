package search

import "slices"

const (
	// wordsLift is the share of the way from its cosine to 1 that a skill goes by holding all the query's words.
	wordsLift = 0.5
	// siteLift is the same for its site's candidates together, since one task often takes several of a site's skills.
	siteLift = 0.2
	// telling is how many words make a full match when there is no cosine, so that a long query can reach the floor.
	telling = 5
)

// fuse sets each candidate's similarity, and its relevance, which owes nothing
// to its site's other skills. Scores are fused, not ranks: the floor needs a scale.
func fuse(terms []term, candidates []candidate) {
	// held says, for each site, which terms its candidates have. Unverified listings lift only one another.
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
	// In a small catalogue, a word that no skill has would outweigh all that match.
	var best float64
	for j, t := range terms {
		all += t.weight
		if j < telling {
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
