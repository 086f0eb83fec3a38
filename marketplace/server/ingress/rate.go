package ingress

import (
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

// maxBuckets bounds memory. An address that is forgotten starts with a full bucket.
const maxBuckets = 50_000

// A bucket is the key of one rate limit. Paid requests have their own, so that browsing cannot use up a buyer's allowance.
type bucket struct {
	network netip.Prefix
	paid    bool
}

type rates struct {
	perSecond float64
	mu        sync.Mutex
	buckets   *simplelru.LRU[bucket, *rate.Limiter]
}

func newRates(perSecond float64) *rates {
	// Only a size under 1 is an error.
	buckets, _ := simplelru.NewLRU[bucket, *rate.Limiter](maxBuckets, nil)
	return &rates{perSecond: perSecond, buckets: buckets}
}

// admit counts a request and returns zero, or returns how long its caller must wait.
func (r *rates) admit(network netip.Prefix, work work, now time.Time) time.Duration {
	key := bucket{network, work == paid}
	r.mu.Lock()
	defer r.mu.Unlock()
	limiter, known := r.buckets.Get(key)
	if !known {
		limiter = rate.NewLimiter(rate.Limit(r.perSecond), max(int(2*r.perSecond), 1))
		r.buckets.Add(key, limiter)
	}
	reservation := limiter.ReserveN(now, 1)
	wait := reservation.DelayFrom(now)
	if wait > 0 {
		reservation.CancelAt(now)
	}
	return wait
}
