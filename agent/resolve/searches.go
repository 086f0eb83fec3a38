package resolve

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A searchLog remembers the fees of searches that led to no skill.
type searchLog struct{ home *home.Home }

const (
	// wasteHalfLife is how fast old searches stop counting. The catalogue grows, so a search that found nothing is
	// worth repeating later.
	wasteHalfLife = 30 * 24 * time.Hour
	// maxWastes bounds the file. The smallest are forgotten first.
	maxWastes = 2000
)

// A waste is the total fee of searches that led to no skill, as it stood at the time At.
type waste struct {
	Fees usdc.Amount `json:"fees"`
	At   time.Time   `json:"at"`
}

func (w waste) left(now time.Time) usdc.Amount {
	return usdc.Amount(math.Round(float64(w.Fees) * math.Exp2(-float64(max(now.Sub(w.At), 0))/float64(wasteHalfLife))))
}

// wastes are kept by wasteKeys.
type wastes map[string]waste

// wasteKeys returns the keys under which a search's fee is counted: one for its intent, and one for its site if it had
// one.
func wasteKeys(market, text, site string) []string {
	key := func(subject string) string {
		hash := sha256.Sum256([]byte(market + " " + site + " " + subject))
		return hex.EncodeToString(hash[:12])
	}
	if site == "" {
		return []string{key(words.Fold(text))}
	}
	return []string{key(words.Fold(text)), key("")}
}

func (all wastes) most(keys []string, now time.Time) (most usdc.Amount) {
	for _, key := range keys {
		most = max(most, all[key].left(now))
	}
	return most
}

func (all wastes) add(keys []string, fee usdc.Amount, now time.Time) {
	for _, key := range keys {
		all[key] = waste{all[key].left(now) + fee, now}
	}
	if len(all) > maxWastes {
		others := slices.DeleteFunc(slices.Collect(maps.Keys(all)), func(key string) bool { return slices.Contains(keys, key) })
		slices.SortFunc(others, func(a, b string) int { return int(all[a].left(now) - all[b].left(now)) })
		all.forget(others[:len(all)-maxWastes])
	}
}

func (all wastes) forget(keys []string) {
	for _, key := range keys {
		delete(all, key)
	}
}

func (log searchLog) path() string { return log.home.Path("searches.json") }

func (log searchLog) read() (wastes, error) {
	var saved wastes
	err := home.ReadJSON(log.path(), &saved)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read %s, which can be removed to count afresh: %w", log.path(), err)
	}
	if saved == nil {
		saved = wastes{}
	}
	return saved, nil
}

// note counts a search's fee against its intent and its site. A search that led to a skill resets both counts.
func (log searchLog) note(keys []string, fee usdc.Amount, useful bool) error {
	if fee == 0 && !useful {
		return nil
	}
	return log.home.Locked("searches", func() error {
		all, err := log.read()
		if err != nil {
			return err
		}
		if useful {
			all.forget(keys)
		} else {
			all.add(keys, fee, log.home.Now())
		}
		data, err := json.Marshal(all)
		if err != nil {
			return err
		}
		return home.WritePrivate(log.path(), data)
	})
}
