package home

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/skill"
)

// DefaultSiteRate is the most runs a second on one site, unless the settings say otherwise.
const DefaultSiteRate = 4.0

// Settings are the user's choices.  The command line offers each field under its JSON name.
type Settings struct {
	// RediscoveryCost is what doing a task in a browser costs this user. Nil means the market's estimate.
	RediscoveryCost *usdc.Amount `json:"rediscovery_cost"`
	// ExpectedUses is how often a skill is taken to be run, when its site charges for each run.
	ExpectedUses int `json:"expected_uses"`
	// Share lets skills that were learned here be published unasked, if they are secretless reads on public hosts.
	Share bool `json:"share"`
	// SiteRate is the most runs a second on one site. Nil means four, and no limit on this machine's own sites.
	SiteRate *float64 `json:"site_rate"`
	// PrivateOrigins may be reached by bought skills, though their addresses are private.
	PrivateOrigins []string `json:"private_origins"`
	// FileFolders are where a model or a program may upload files from, and save downloads.
	FileFolders []string       `json:"file_folders"`
	Bounty      BountySettings `json:"bounty"`
}

// BountySettings let Resolve post a bounty before it opens the browser.
type BountySettings struct {
	// Fee is what each bounty offers. With zero, no bounty is posted.
	Fee usdc.Amount `json:"fee"`
	// DailyCap bounds the fees of any 24 hours that did not come back.
	DailyCap usdc.Amount `json:"daily_cap"`
	// WaitSeconds is how long a bounty stays open.
	WaitSeconds int64 `json:"wait_seconds"`
}

const (
	settingsVersion = 1
	maxExpectedUses = 1_000_000
	// maxRediscoveryCost catches an amount in millionths that was typed as dollars.
	maxRediscoveryCost = 1000 * usdc.Dollar
)

type settingsFile struct {
	Version int `json:"version"`
	Settings
}

// Validate says which setting is out of its range, if any.
func (s Settings) Validate() error {
	if cost := s.RediscoveryCost; cost != nil && (*cost < 0 || *cost > maxRediscoveryCost) {
		return fmt.Errorf("rediscovery_cost must be from $0.00 to %s, not %s", maxRediscoveryCost, *cost)
	}
	if s.ExpectedUses < 1 || s.ExpectedUses > maxExpectedUses {
		return fmt.Errorf("expected_uses must be from 1 to %d, not %d", maxExpectedUses, s.ExpectedUses)
	}
	if rate := s.SiteRate; rate != nil && (*rate < 0.01 || *rate > 10_000) {
		return fmt.Errorf("site_rate must be from 0.01 to 10000, not %g", *rate)
	}
	if b := s.Bounty; b.Fee < 0 || b.Fee > b.DailyCap {
		return fmt.Errorf("bounty.fee must be from $0.00 to bounty.daily_cap, which is %s", b.DailyCap)
	}
	if wait := s.Bounty.WaitSeconds; wait < 1 || wait > 3600 {
		return fmt.Errorf("bounty.wait_seconds must be from 1 to 3600, not %d", wait)
	}
	for _, folder := range s.FileFolders {
		if !filepath.IsAbs(folder) {
			return fmt.Errorf("file_folders takes absolute paths, not %q", folder)
		}
	}
	for i, given := range s.PrivateOrigins {
		s.PrivateOrigins[i] = skill.InASCII(given)
		if origin, _ := skill.OriginOf(given); origin != s.PrivateOrigins[i] {
			return fmt.Errorf("private_origins takes origins such as http://wiki.internal:8080, not %q", given)
		}
	}
	return nil
}

func (h *Home) settingsPath() string { return h.Path("settings.json") }

// Settings returns the saved settings, with defaults for the rest.
func (h *Home) Settings() (Settings, error) {
	file := settingsFile{Settings: Settings{ExpectedUses: 1, Bounty: BountySettings{WaitSeconds: 120}}}
	data, err := os.ReadFile(h.settingsPath())
	if err == nil {
		err = file.decode(bytes.TrimPrefix(data, []byte("\ufeff")))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Settings{}, fmt.Errorf("read %s: %w", h.settingsPath(), err)
	}
	return file.Settings, nil
}

func (f *settingsFile) decode(data []byte) error {
	err := json.Unmarshal(data, f)
	if f.Version > settingsVersion {
		return errors.New("a newer version of Wayfare wrote it: upgrade")
	}
	if err != nil {
		return err
	}
	// Unknown keys are refused. Otherwise a misspelt limit would silently leave the default in force.
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	return errors.Join(strict.Decode(f), f.Validate())
}

// ChangeSettings saves what change makes of the settings, and returns it.
func (h *Home) ChangeSettings(change func(*Settings) error) (settings Settings, err error) {
	err = h.Locked("settings", func() error {
		if settings, err = h.Settings(); err != nil {
			return err
		}
		if err = change(&settings); err == nil {
			err = settings.Validate()
		}
		if err != nil {
			return fmt.Errorf("%w: %w", ErrInvalid, err)
		}
		data, err := json.MarshalIndent(settingsFile{settingsVersion, settings}, "", "  ")
		if err != nil {
			return err
		}
		return WritePrivate(h.settingsPath(), append(data, '\n'))
	})
	return settings, err
}
