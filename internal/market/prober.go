package market

import (
	"cmp"
	"time"

	"github.com/wayfare-market/wayfare/internal/market/pace"
	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/verify"
)

// DefaultSiteInterval is the time between two of the market's requests to one site.
const DefaultSiteInterval = time.Second

// These bound what a slow or hostile site can cost.
const (
	probeTimeout       = 10 * time.Second
	probeResponseBytes = 4 << 20
)

// newProber gives the prober no credentials and no sessions, so it can send none.
func newProber(config Config) *verify.Prober {
	return &verify.Prober{
		Runner: replay.Runner{
			Transport: netguard.Transport(netguard.IsLoopbackURL(config.PublicURL)),
			Timeout:   probeTimeout, MaxResponseBytes: probeResponseBytes,
		},
		Pacer:  &pace.Pacer{DB: config.DB, Interval: cmp.Or(config.SiteInterval, DefaultSiteInterval), MaxWait: probeTimeout},
		Robots: verify.NewRobots(),
		Now:    config.Now,
	}
}
