package trust

import (
	"sync"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/verify"
)

// unreachableLimit is how many sites in a row must be unreachable before the replica blames its own network.
const unreachableLimit = 5

// An outageDetector notices that this replica has lost its network. Every check would then fail, and in time the whole
// catalogue would be disabled.
type outageDetector struct {
	mu sync.Mutex
	// unreachable holds the sites that could not be reached since any site last answered.
	unreachable map[string]bool
}

// adjust notes whether the site was reached, and returns the verdict to record. Once too many sites in a row are
// unreachable, a further such failure becomes inconclusive.
func (d *outageDetector) adjust(site string, v verify.Verdict) verify.Verdict {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case v.Status == verify.Inconclusive:
	case v.Code != replay.CodeUnreachable && v.Code != replay.CodeTimeout:
		d.unreachable = nil
	case len(d.unreachable) >= unreachableLimit:
		v.Status = verify.Inconclusive
	case d.unreachable == nil:
		d.unreachable = map[string]bool{site: true}
	default:
		d.unreachable[site] = true
	}
	return v
}

// CutOff reports whether this replica's checks reach no site.
func (s *Service) CutOff() bool {
	s.outage.mu.Lock()
	defer s.outage.mu.Unlock()
	return len(s.outage.unreachable) >= unreachableLimit
}
