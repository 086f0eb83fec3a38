package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

// maxTurnWait bounds how long a run queues for its site.
const maxTurnWait = 20 * time.Second

// A Pacer limits how often each site is called.
type Pacer struct {
	home *home.Home
}

// NewPacer returns a Pacer. It reads and writes nothing.
func NewPacer(h *home.Home) *Pacer {
	return &Pacer{home: h}
}

// Wait waits until the skill's site may be called again. The limit covers all the processes of this home, and allows a
// burst of one second's runs.
func (p *Pacer) Wait(ctx context.Context, s *skill.Skill, settings home.Settings) error {
	rate := home.DefaultSiteRate
	if settings.SiteRate != nil {
		rate = *settings.SiteRate
	} else if netguard.IsLoopbackURL(api.TermsOrigin(s)) {
		return nil
	}
	interval := time.Duration(float64(time.Second) / rate)
	burst := max(time.Second-interval, 0)
	var wait time.Duration
	err := p.home.Locked("turns", func() error {
		path, now := p.home.Path("turns", home.FileName(s.Site)), p.home.Now()
		var next time.Time
		data, _ := os.ReadFile(path)
		// A stored time further ahead than the longest wait can only mean that the clock was set back.
		if json.Unmarshal(data, &next) != nil || next.Before(now) || next.Sub(now) > maxTurnWait+burst+interval {
			next = now
		}
		if wait = next.Sub(now) - burst; wait > maxTurnWait {
			return &queueFullError{s.Site, rate, wait}
		}
		if err := home.ReplaceUnsynced(path, next.Add(interval)); err != nil {
			return fmt.Errorf("the site's pace cannot be kept, since the home takes no more, as on a full disk: %w", err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return pause.For(ctx, wait)
}

// A queueFullError means that no turn was taken, since the next is too far away.
type queueFullError struct {
	site string
	rate float64
	wait time.Duration
}

func (e *queueFullError) Error() string {
	return fmt.Sprintf("%s gets %g runs a second, and the next turn is %s away", e.site, e.rate, e.wait.Round(time.Second))
}

// waitLong is Wait for a batch, which would rather be slow than fail.
func (p *Pacer) waitLong(ctx context.Context, s *skill.Skill, settings home.Settings) error {
	for ctx.Err() == nil {
		err := p.Wait(ctx, s, settings)
		full, isFull := errors.AsType[*queueFullError](err)
		if !isFull {
			return err
		}
		_ = pause.For(ctx, full.wait-maxTurnWait) // The loop sees whether ctx has ended.
	}
	return ctx.Err()
}
