package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

const (
	defaultSiteRate = 4.0
	// maxTurnWait bounds a site's queue.
	maxTurnWait = 20 * time.Second
)

// awaitTurn keeps the runs of all this home's processes within a site's rate. A second's worth may go at once.
func (a *Agent) awaitTurn(ctx context.Context, s *skill.Skill, settings Settings) error {
	rate := defaultSiteRate
	if settings.SiteRate != nil {
		rate = *settings.SiteRate
	} else if netguard.IsLoopbackURL(api.TermsOrigin(s)) {
		return nil
	}
	interval := time.Duration(float64(time.Second) / rate)
	burst := max(time.Second-interval, 0)
	var wait time.Duration
	err := a.locked("turns", func() error {
		path, now := filepath.Join(a.home, "turns", fileName(s.Site)), a.now()
		var next time.Time
		data, _ := os.ReadFile(path)
		// No turn is ever given out this far ahead, unless the clock was set back.
		if json.Unmarshal(data, &next) != nil || next.Before(now) || next.Sub(now) > maxTurnWait+burst+interval {
			next = now
		}
		if wait = next.Sub(now) - burst; wait > maxTurnWait {
			return fmt.Errorf("%s gets %g runs a second, and the next turn is %s away", s.Site, rate, wait.Round(time.Second))
		}
		return replaceUnsynced(path, next.Add(interval))
	})
	if err != nil {
		return err
	}
	return pause.For(ctx, wait)
}
