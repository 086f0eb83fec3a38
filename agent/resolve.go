package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// An Intent is something to get done. Only Text and the site of URL leave the machine.
type Intent struct {
	Text string
	// URL, if set, keeps to the skills of its site.
	URL string
	// ExpectedUses and RediscoveryCost, if set, take the place of the settings.
	ExpectedUses    int
	RediscoveryCost *usdc.Amount
	replay.Call
}

// The paths by which an intent finds its skill.
const (
	PathInstalled = "installed"
	PathMarket    = "market"
)

// The codes of an intent that got no skill.
const (
	// CodeNoSkill means that nothing installed or for sale fits the intent.
	CodeNoSkill replay.Code = "no_skill"
	// CodeCheaperToBrowse means that the market's fees would reach the rediscovery cost.
	CodeCheaperToBrowse replay.Code = "cheaper_to_browse"
)

// A Resolution is a run, with how its skill was found and what that cost.
type Resolution struct {
	replay.Result
	Skill string `json:"skill,omitempty"`
	Path  string `json:"path,omitempty"`
	Cost  Cost   `json:"cost"`
	// Adoption is set whenever the market was considered.
	Adoption *Adoption `json:"adoption,omitempty"`
}

// Cost is the fees of one call.
type Cost struct {
	Search  usdc.Amount `json:"search"`
	Install usdc.Amount `json:"install"`
	// Site is the site owner's fee for this run, paid or owed.
	Site  usdc.Amount `json:"site"`
	Total usdc.Amount `json:"total"`
	// Rediscovery is the cost of doing without the skill: the user's figure, or the market's estimate.
	Rediscovery usdc.Amount `json:"rediscovery,omitempty"`
}

// Resolve runs the installed skill that serves the intent, or else buys one at
// marketURL, which may be empty.
func (a *Agent) Resolve(ctx context.Context, marketURL string, intent Intent) (r Resolution, err error) {
	if strings.TrimSpace(intent.Text) == "" {
		return r, errors.New("the intent is empty")
	}
	var site string
	if intent.URL != "" {
		if site, err = skill.SiteOf(intent.URL); err != nil {
			return r, err
		}
	}
	settings, err := a.settingsFor(intent)
	if err != nil {
		return r, err
	}
	r.Path = PathInstalled
	if r.Skill, err = a.installedFor(intent.Text, site); err != nil {
		return r, err
	}
	if r.Skill == "" && marketURL != "" {
		if r, err = a.buy(ctx, marketURL, intent, site, settings); err != nil || r.Status != "" {
			return r, err
		}
	}
	if r.Skill == "" {
		r.Path, r.Result = "", replay.Result{
			Status: replay.Failed, Code: CodeNoSkill, Reason: "no skill fits this intent and these inputs",
			Next: "Do the task once with `wayfare browse`, which learns it.",
		}
		if d := r.Adoption; d != nil && d.Fees >= d.Rediscovery {
			r.Code, r.Reason = CodeCheaperToBrowse, d.Reason
			r.Next += " To pay the fees anyway, raise --rediscovery-cost."
		}
		return r, nil
	}
	r.Result, err = a.Run(ctx, r.Skill, intent.Call)
	r.Cost.Site = r.SiteFee.Total()
	r.Cost.Total += r.Cost.Site
	return r, err
}

func (a *Agent) settingsFor(intent Intent) (Settings, error) {
	s, err := a.Settings()
	if err != nil {
		return s, err
	}
	s.ExpectedUses, s.RediscoveryCost = cmp.Or(intent.ExpectedUses, s.ExpectedUses), cmp.Or(intent.RediscoveryCost, s.RediscoveryCost)
	return s, s.validate()
}

// intentPath names the file that holds the id of the skill bought for an intent.
func (a *Agent) intentPath(text, site string) string {
	hash := sha256.Sum256([]byte(site + " " + normalized(text)))
	return filepath.Join(a.home, "intents", hex.EncodeToString(hash[:16]))
}

func normalized(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), " ") }

// installedFor returns the id of the skill that was bought or learned for the intent, if there is one.
func (a *Agent) installedFor(text, site string) (string, error) {
	id, err := os.ReadFile(a.intentPath(text, site))
	if err == nil {
		if _, err = a.Skill(string(id)); err == nil {
			return string(id), nil
		}
	}
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, ErrNotInstalled) {
		return "", err
	}
	skills, err := a.Skills()
	skills = slices.DeleteFunc(skills, func(s *skill.Skill) bool {
		return normalized(s.Description) != normalized(text) || site != "" && s.Site != site
	})
	if err != nil || len(skills) != 1 {
		return "", err
	}
	return skills[0].ID, nil
}
