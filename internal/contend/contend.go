// Package contend decides when a search has one clear winner, in the same way for the market and the agent.
package contend

import "github.com/wayfare-market/wayfare/marketplace/api"

const (
	// sameIntent is how much less similar than the most similar skill a choice may be.
	sameIntent = 0.1
	// aboutEqual is how near to the best total a rival must come.
	aboutEqual    = 0.01
	maxContenders = 5
)

// Best returns the best of ranked, and those that are about as good. Health
// chooses only among the most similar, since the caller will act on the choice.
func Best[T any](ranked []T, scoreOf func(T) api.Score) []T {
	var closest float64
	for _, c := range ranked {
		closest = max(closest, scoreOf(c).Similarity)
	}
	var best []T
	for _, c := range ranked {
		s := scoreOf(c)
		if s.Similarity >= closest-sameIntent && len(best) < maxContenders && (best == nil || s.Total >= scoreOf(best[0]).Total-aboutEqual) {
			best = append(best, c)
		}
	}
	return best
}
