package agent

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// An Intent is something to get done. Only Text and the site of URL leave the machine.
type Intent struct {
	Text string
	// URL, if set, keeps to the skills of its site.
	URL string
	replay.Call
}

// The paths by which an intent finds its skill.
const (
	PathInstalled = "installed"
	PathMarket    = "market"
)

// CodeNoSkill means that nothing installed or for sale fits the intent.
const CodeNoSkill replay.Code = "no_skill"

// A Resolution is a run, with how its skill was found and what that cost.
type Resolution struct {
	replay.Result
	Skill string `json:"skill,omitempty"`
	Path  string `json:"path,omitempty"`
	Cost  Cost   `json:"cost"`
}

// Cost is the fees of one call.
type Cost struct {
	Search  usdc.Amount `json:"search"`
	Install usdc.Amount `json:"install"`
	Total   usdc.Amount `json:"total"`
	// Rediscovery is the market's estimate of doing without the skill.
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
	r.Path = PathInstalled
	if r.Skill, err = a.installedFor(intent.Text, site); err != nil {
		return r, err
	}
	if r.Skill == "" && marketURL != "" {
		if r, err = a.buy(ctx, marketURL, intent, site); err != nil || r.Status != "" {
			return r, err
		}
	}
	if r.Skill == "" {
		r.Path, r.Result = "", replay.Result{
			Status: replay.Failed, Code: CodeNoSkill, Reason: "no skill fits this intent and these inputs",
			Next: "Do the task once with `wayfare browse`, which learns it.",
		}
		return r, nil
	}
	r.Result, err = a.Run(ctx, r.Skill, intent.Call)
	return r, err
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

// buy installs the best skill that takes the intent's inputs. It sets a Status only if the caller must act first.
func (a *Agent) buy(ctx context.Context, marketURL string, intent Intent, site string) (r Resolution, err error) {
	market, err := a.Market(ctx, marketURL)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, market.Wallet.Close()) }()
	found, receipt, err := market.Search(ctx, api.SearchRequest{Query: intent.Text, Site: site})
	if err != nil {
		return r, fmt.Errorf("search the market: %w", err)
	}
	r.Path, r.Cost = PathMarket, Cost{Search: spent(receipt), Total: spent(receipt)}
	// The adoption condition (§4.2): fees must stay under the cost of doing without.
	i := slices.IndexFunc(found.Results, func(candidate api.Result) bool {
		worthBuying := candidate.Health.State != api.Unverified && r.Cost.Search+candidate.Price < candidate.Rediscovery
		return takes(candidate.Inputs, intent.Inputs) && (candidate.Owned || worthBuying)
	})
	if i < 0 {
		return r, nil
	}
	best := found.Results[i]
	r.Skill, r.Cost.Rediscovery = best.ID, best.Rediscovery
	missing := slices.DeleteFunc(slices.Clone(best.Inputs), func(in skill.Input) bool {
		_, given := intent.Inputs[in.Name]
		return given || !in.Required
	})
	if len(missing) > 0 && intent.Resume == "" {
		r.Result = replay.Result{
			Status: replay.InputRequired, Code: replay.CodeMissingInput, Missing: missing,
			Reason: fmt.Sprintf("the skill that fits needs the input %q, and was not bought", missing[0].Name), Next: "Call again with the missing inputs.",
		}
		return r, nil
	}
	// A skill of that id that was learned here is never replaced by a seller's.
	if _, err := a.Skill(best.ID); errors.Is(err, ErrNotInstalled) {
		if r.Cost.Install, err = a.installFrom(ctx, market, best); err != nil {
			return r, fmt.Errorf("install %s: %w", best.ID, err)
		}
		r.Cost.Total += r.Cost.Install
	}
	return r, writePrivate(a.intentPath(intent.Text, site), []byte(best.ID))
}

func (a *Agent) installFrom(ctx context.Context, market api.Client, listed api.Result) (cost usdc.Amount, err error) {
	var bought api.Source
	var receipt wallet.Receipt
	if listed.Owned {
		bought, err = market.Source(ctx, listed.ID)
	} else {
		// Other buyers may have raised the price a little since the search.
		bought, receipt, err = market.Install(ctx, listed.ID, listed.Price+listed.Price/10)
	}
	if err != nil {
		return 0, err
	}
	s, err := skill.Parse([]byte(bought.YAML))
	if err != nil {
		return 0, err
	}
	if s.ID != listed.ID || s.Site != listed.Site {
		return 0, errors.New("the market delivered another skill than it listed")
	}
	return spent(receipt), a.install(s, source{Market: market.URL})
}

func takes(inputs []skill.Input, given map[string]string) bool {
	for name := range given {
		if !slices.ContainsFunc(inputs, func(in skill.Input) bool { return in.Name == name }) {
			return false
		}
	}
	return true
}

func spent(receipt wallet.Receipt) usdc.Amount {
	if receipt.State != wallet.Paid {
		return 0
	}
	return receipt.Amount
}
