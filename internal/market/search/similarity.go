package search

import "slices"

// fuse sets each candidate's similarity to the query.
func fuse(q query, candidates []candidate) {
	for i := range candidates {
		c := &candidates[i]
		var bm25, most float64
		for _, t := range q.terms {
			most += t.idf
			if at := slices.Index(c.terms, t.stem); at >= 0 {
				bm25 += t.idf * float64(c.weights[at])
			}
		}
		c.score.Similarity = min(bm25/max(most, 1e-9), 1)
		if c.cosine != nil {
			c.score.Similarity = min(*c.cosine+0.1*c.score.Similarity, 1)
		}
	}
}
