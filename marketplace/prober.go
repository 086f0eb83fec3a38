package marketplace

import (
	"cmp"
	"net"
	"time"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/marketplace/grounds"
	"github.com/wayfare-market/wayfare/marketplace/pace"
	"github.com/wayfare-market/wayfare/marketplace/probesig"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/marketplace/trust"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/verify"
)

// DefaultSiteInterval is the time between two of the market's requests to one site.
const DefaultSiteInterval = time.Second

// These bound the time and memory that a slow or hostile site can take up.
const (
	probeTimeout       = 10 * time.Second
	probeResponseBytes = 4 << 20
)

// newSites sets up the transport for all of the market's requests to sites. It reaches no private address, paces the
// requests to each site, and signs them.
func newSites(config Config, probeSecret []byte) *sites.Service {
	if config.SiteTransport == nil {
		config.SiteTransport = netguard.Transport(netguard.IsLoopbackURL(config.PublicURL))
	}
	signer := probesig.NewSigner(probeSecret)
	s := &sites.Service{
		DB: config.DB, Policy: config.Policy, MarketURL: config.PublicURL, ProbeKey: signer.PublicKey(),
		LookupTXT: config.LookupTXT, Now: config.Now,
		Transport: signer.Transport(config.SiteTransport, config.Now),
		Pacer:     &pace.Pacer{DB: config.DB, Interval: cmp.Or(config.SiteInterval, DefaultSiteInterval), MaxWait: probeTimeout},
	}
	if s.LookupTXT == nil {
		s.LookupTXT = net.DefaultResolver.LookupTXT
	}
	return s
}

// groundSpeedup is how much faster than other sites a proving ground is called. Proving one write takes dozens of
// requests, and its owner has asked for them.
const groundSpeedup = 10

// newGrounds lets the prober sign in and write on proving grounds.
func newGrounds(config Config, prober *verify.Prober) *grounds.Service {
	g := &grounds.Service{DB: config.DB, Keys: config.GroundKeys, Prober: prober, Now: config.Now, Logger: config.Logger}
	interval := cmp.Or(config.SiteInterval, DefaultSiteInterval) / groundSpeedup
	prober.Grounds, prober.GroundPacer = g, &pace.Pacer{DB: config.DB, Interval: interval, MaxWait: probeTimeout}
	return g
}

// newProber gives the prober no credentials, no sessions and no payer of its own, so it never pays.
func newProber(s *sites.Service) *verify.Prober {
	return &verify.Prober{
		Runner: replay.Runner{
			Transport: sites.Guard{DB: s.DB, Next: s.Transport}, Timeout: probeTimeout, MaxResponseBytes: probeResponseBytes,
		},
		Pacer:  s.Pacer,
		Robots: verify.NewRobots(),
		Writes: trust.WriteLog{DB: s.DB},
		Now:    s.Now,
	}
}
