package verify

import (
	"cmp"
	"context"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/guest"
	"github.com/wayfare-market/wayfare/replay/look"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/product"
)

// Look returns what an installation's front page shows a guest, within robots.txt and the site's pace. A proving
// ground's owner has asked for the market's requests, so robots.txt does not apply there.
func (p *Prober) Look(ctx context.Context, address string) (product.Sighting, error) {
	if origin, err := skill.OriginOf(address); err == nil && p.Grounds != nil {
		if g, err := p.Grounds.Open(ctx, origin); err == nil && g != nil {
			p = p.forGround()
		}
	}
	ctx, fetcher, done := p.asGuest(ctx)
	defer done()
	return look.At(ctx, fetcher, address)
}

// asGuest returns a fetcher with the time and the limits of one run. Call done after its last request.
func (p *Prober) asGuest(ctx context.Context) (_ context.Context, _ guest.Fetcher, done func()) {
	limit := cmp.Or(p.Runner.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, 3*limit)
	t := &transport{Prober: p, clock: startClock(limit, cancel)}
	fetcher := guest.Fetcher{
		Transport: t, UserAgent: cmp.Or(p.Runner.UserAgent, replay.DefaultUserAgent),
		MaxBytes: maxPageBytes, MaxRedirects: maxPageRedirects, Follows: sameSite,
	}
	return ctx, fetcher, func() { t.clock.stop(); cancel() }
}
