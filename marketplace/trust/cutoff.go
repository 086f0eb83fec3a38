package trust

import (
	"sync"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/verify"
)

// silentSites is how many sites in a row must be out of reach before the market blames its own network.
const silentSites = 5

// A cutOff keeps a market that has lost its network from disabling its whole catalogue.
type cutOff struct {
	mu sync.Mutex
	// silent holds the sites that could not be reached since one last answered.
	silent map[string]bool
}

// weigh returns a verdict as it should count.
func (c *cutOff) weigh(site string, v verify.Verdict) verify.Verdict {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case v.Status == verify.Inconclusive:
	case v.Code != replay.CodeUnreachable && v.Code != replay.CodeTimeout:
		c.silent = nil
	case len(c.silent) >= silentSites:
		v.Status = verify.Inconclusive
	case c.silent == nil:
		c.silent = map[string]bool{site: true}
	default:
		c.silent[site] = true
	}
	return v
}

// CutOff reports whether this replica's checks reach no site.
func (s *Service) CutOff() bool {
	s.cutOff.mu.Lock()
	defer s.cutOff.mu.Unlock()
	return len(s.cutOff.silent) >= silentSites
}
