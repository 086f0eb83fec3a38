package agent

import (
	"cmp"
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
	"time"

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

// buy installs the best skill that takes the intent's inputs and meets the adoption
// condition. It sets a Status only if the caller must act first.
func (a *Agent) buy(ctx context.Context, marketURL string, intent Intent, site string, settings Settings) (r Resolution, err error) {
	market, err := a.Market(ctx, marketURL)
	if err != nil {
		return r, err
	}
	defer func(start time.Time) {
		a.addSavings(func(s *Savings) {
			s.InstallFees += r.Cost.Install
			s.SpentMS += float64(time.Since(start).Milliseconds())
		})
		err = errors.Join(err, market.Wallet.Close())
	}(time.Now())
	best, decision, paid, err := a.shop(ctx, market, intent, site, settings)
	r = Resolution{Path: PathMarket, Cost: Cost{Search: paid, Total: paid}, Adoption: &decision}
	if err != nil || !decision.Adopted {
		return r, err
	}
	r.Skill, r.Cost.Rediscovery = best.ID, decision.Rediscovery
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
		if r.Cost.Install, err = a.installFrom(ctx, market, best, decision.mostForInstall()); err != nil {
			return r, fmt.Errorf("install %s: %w", best.ID, err)
		}
		r.Cost.Total += r.Cost.Install
	}
	return r, writePrivate(a.intentPath(intent.Text, site), []byte(best.ID))
}

// shop searches, if that is worth its fee, and weighs what it finds. It installs nothing.
func (a *Agent) shop(ctx context.Context, market api.Client, intent Intent, site string, settings Settings) (best api.Result, d Adoption, paid usdc.Amount, err error) {
	keys := wasteKeys(market.URL, intent.Text, site)
	wasted, err := a.wastes()
	if err != nil {
		return best, d, 0, err
	}
	fees, err := market.Fees(ctx)
	if err != nil {
		return best, d, 0, fmt.Errorf("ask the market for its fees: %w", err)
	}
	// To a wallet, a limit of zero is no limit.
	if d = weighSearch(settings, wasted.most(keys, time.Now()), max(fees.Search, 1)); !d.Adopted {
		return best, d, 0, nil
	}
	found, receipt, err := market.SearchFor(ctx, api.SearchRequest{Query: intent.Text, Site: site}, d.Search)
	if err != nil {
		return best, d, 0, fmt.Errorf("search the market: %w", err)
	}
	for i, result := range found.Results {
		if _, err := a.Skill(result.ID); err == nil {
			found.Results[i].Owned = true
		}
	}
	best, d = d.choose(found.Results, intent.Inputs)
	return best, d, spent(receipt), a.noteSearch(keys, spent(receipt), d.Adopted, time.Now())
}

func (a *Agent) installFrom(ctx context.Context, market api.Client, listed api.Result, most usdc.Amount) (cost usdc.Amount, err error) {
	var bought api.Source
	var receipt wallet.Receipt
	if listed.Owned {
		bought, err = market.Source(ctx, listed.ID)
	} else {
		bought, receipt, err = market.Install(ctx, listed.ID, most)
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

func spent(receipt wallet.Receipt) usdc.Amount {
	if receipt.State != wallet.Paid {
		return 0
	}
	return receipt.Amount
}
