package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A pledge is a fee that Resolve has posted, and not got back.
type pledge struct {
	At  time.Time   `json:"at"`
	Fee usdc.Amount `json:"fee"`
}

func (a *Agent) makePledge(p pledge, dailyCap usdc.Amount) error {
	return a.changePledges(func(pledges []pledge) ([]pledge, error) {
		total := p.Fee
		for _, earlier := range pledges {
			total += earlier.Fee
		}
		if total > dailyCap {
			return nil, fmt.Errorf("its fee would make %s in 24 hours, and bounty.daily_cap is %s", total, dailyCap)
		}
		return append(pledges, p), nil
	})
}

func (a *Agent) dropPledge(p pledge) error {
	return a.changePledges(func(pledges []pledge) ([]pledge, error) {
		if at := slices.IndexFunc(pledges, func(other pledge) bool { return other.At.Equal(p.At) }); at >= 0 {
			pledges = slices.Delete(pledges, at, at+1)
		}
		return pledges, nil
	})
}

// changePledges sees those of the last 24 hours.
func (a *Agent) changePledges(change func([]pledge) ([]pledge, error)) error {
	path := filepath.Join(a.home, "pledges.json")
	return a.locked("pledges", func() error {
		var pledges []pledge
		err := readJSON(path, &pledges)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("read %s: %w", path, err)
		}
		if pledges, err = change(slices.DeleteFunc(pledges, func(p pledge) bool { return a.now().Sub(p.At) > 24*time.Hour })); err != nil {
			return err
		}
		data, err := json.Marshal(pledges)
		if err != nil {
			return err
		}
		return writePrivate(path, data)
	})
}
