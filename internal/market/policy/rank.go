package policy

// Rank weighs search results (§3.3).
type Rank struct {
	Similarity   float64 `json:"similarity"`
	Reliability  float64 `json:"reliability"`
	Freshness    float64 `json:"freshness"`
	Verification float64 `json:"verification"`
	// Floor is the least similarity that is ranked at all.
	Floor float64 `json:"floor"`
}

var defaultRank = Rank{Similarity: 0.40, Reliability: 0.30, Freshness: 0.15, Verification: 0.15, Floor: 0.30}
