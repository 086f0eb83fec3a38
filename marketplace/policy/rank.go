package policy

import (
	"errors"
	"fmt"
	"math"
)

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

// Validate returns an error unless each setting is from 0 to 1, and the four weights add up to 1.
func (r Rank) Validate() error {
	for _, share := range []float64{r.Similarity, r.Reliability, r.Freshness, r.Verification, r.Floor} {
		if math.IsNaN(share) || share < 0 || share > 1 {
			return errors.New("rank: each weight and the floor must be from 0 to 1")
		}
	}
	if sum := r.Similarity + r.Reliability + r.Freshness + r.Verification; math.Abs(sum-1) > 1e-6 {
		return fmt.Errorf("rank: the four weights must add up to 1, not %.4g", sum)
	}
	return nil
}
