package resolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// An Intent is something to get done. Only Text and the product or site of URL go to a market, unless it has Dummies.
type Intent struct {
	Text string
	// URL, if set, keeps to the skills of its site and of the product that it runs, and is where the browser starts.
	URL string
	// URLByPerson is to URL what library.Site.ByPerson is to a site.
	URLByPerson bool
	// Skill chooses a candidate, which is bought if need be. Text may then be empty.
	Skill string
	// Site, if set, is the installation on which Skill runs, in place of its own. Without Skill, it is taken as URL.
	Site library.Site
	// Not names skills that do not serve Text. That is remembered, and the call goes on without them.
	Not []string
	// NoneFits passes over every skill, for a caller who has seen the candidates.
	NoneFits bool
	// Dummies are made-up inputs. If the user has opted in, they become a public bounty with Text and URL when no skill fits.
	Dummies []map[string]string
	// Expected is, for each dummy, text that its answer must hold. Without it, a bounty's delivery comes back for the
	// caller to judge.
	Expected []string
	// MaxAge, if set, allows a result this old, from an earlier call that set it too.
	MaxAge time.Duration
	// ExpectedUses and RediscoveryCost, if set, take the place of the settings.
	ExpectedUses    int
	RediscoveryCost *usdc.Amount
	replay.Call
}

// The paths by which an intent is served.
const (
	PathCache     = "cache"
	PathInstalled = "installed"
	PathMarket    = "market"
	PathBounty    = "bounty"
	PathBrowser   = "browser"
)

// The codes of an intent that got no skill.
const (
	// CodeNoSkill means that nothing installed or for sale fits the intent.
	CodeNoSkill replay.Code = "no_skill"
	// CodeCheaperToBrowse means that the market's fees would reach the rediscovery cost.
	CodeCheaperToBrowse replay.Code = "cheaper_to_browse"
	// CodeNotBought means that the chosen skill is for sale, and buying it failed. It also ends a dry run that would have to pay.
	CodeNotBought replay.Code = "not_bought"
	// CodeSkillChoice means that the caller must choose among the candidates.
	CodeSkillChoice replay.Code = "skill_choice"
)

// A Resolution is a run, with how its skill was found and what that cost.
type Resolution struct {
	replay.Result
	Skill string `json:"skill,omitempty"`
	// Used is set if that skill is installed.
	Used *library.Used `json:"used,omitempty"`
	Path string        `json:"path,omitempty"`
	// RanOn is the other installation that the skill was sent to, whether the caller named it or its URL showed it.
	RanOn library.Site `json:"-"`
	// TookMS is the whole call's time.
	TookMS float64 `json:"took_ms"`
	Cost   Cost    `json:"cost"`
	// Adoption is set whenever the market's fees were weighed.
	Adoption   *Adoption           `json:"adoption,omitempty"`
	Candidates []library.Candidate `json:"candidates,omitempty"`
	// Bounty is the id of the bounty that the call posted, if any.
	Bounty string `json:"bounty,omitempty"`
	// Page is set if the task is left to the caller, in a session that stays open.
	Page *teach.Page `json:"page,omitempty"`
	// FetchedAt is set if the result is an earlier call's.
	FetchedAt time.Time `json:"fetched_at,omitzero"`
	// Healed is PathMarket or PathBrowser if the skill was broken, and has been replaced from there.
	Healed string `json:"healed,omitempty"`
	// Notes say what else happened, such as why the market was passed over.
	Notes []advice.Text `json:"notes,omitempty"`
}

// Cost is the fees of one call.
type Cost struct {
	Search  usdc.Amount `json:"search"`
	Install usdc.Amount `json:"install"`
	// Bounty is the fee of a bounty that was delivered.
	Bounty usdc.Amount `json:"bounty,omitempty"`
	// Site is the site owner's fee for this run, paid or owed.
	Site  usdc.Amount `json:"site"`
	Total usdc.Amount `json:"total"`
	// Rediscovery is the cost of doing without the skill: the user's figure, or the market's estimate.
	Rediscovery usdc.Amount `json:"rediscovery,omitempty"`
}

// An attempt is the state of one call of Resolve. The call is over once its Status is set.
type attempt struct {
	Parts
	cache    cache
	searches searchLog

	intent Intent
	site   string
	target target
	// byProduct is set if the intent's Site was found from its URL.
	byProduct bool
	settings  home.Settings
	signed    purse.Bills
	// approvedPrice is the most that the person agreed to pay for a skill.
	approvedPrice *usdc.Amount
	// near holds the skills that may fit, the installed ones first.
	near []match
	// marketErr is what went wrong at the market, if anything.
	marketErr error
	Resolution
}

// Resolve gets an intent done: by an installed skill, else by one from the market or a bounty, else in the browser
// (§3.3).
func (rs *Resolver) Resolve(ctx context.Context, intent Intent) (Resolution, error) {
	began := time.Now()
	r, err := rs.newAttempt(intent)
	if err != nil {
		return Resolution{}, err
	}
	err = r.resolve(ctx)
	return r.conclude(began), err
}

// conclude adds up what the call cost, and names what it ran.
func (r *attempt) conclude(began time.Time) Resolution {
	if r.Code != CodeOtherSite {
		answer := r.Library.Installations().Answer(r.Skill, r.intent.Site, r.intent.Call, r.Result)
		r.Used, r.Notes = answer.Used, append(r.Notes, answer.Notes...)
	}
	r.RanOn = r.intent.Site
	r.Cost.Site += r.SiteFee.Total()
	r.Cost.Total, r.TookMS = r.Cost.Search+r.Cost.Install+r.Cost.Bounty+r.Cost.Site, browser.InMS(time.Since(began))
	return r.Resolution
}

func (rs *Resolver) newAttempt(intent Intent) (r *attempt, err error) {
	intent.Text = strings.TrimSpace(intent.Text)
	if intent, err = intent.withSiteChecked(); err != nil {
		return nil, err
	}
	r = &attempt{Parts: rs.parts, cache: cache{rs.parts.Home}, searches: searchLog{rs.parts.Home}, intent: intent}
	if r.settings, err = rs.parts.Home.Settings(); err != nil {
		return nil, err
	}
	r.settings.ExpectedUses = cmp.Or(intent.ExpectedUses, r.settings.ExpectedUses)
	r.settings.RediscoveryCost = cmp.Or(intent.RediscoveryCost, r.settings.RediscoveryCost)
	switch {
	case intent.Text == "" && intent.Skill == "":
		err = errors.New("give an intent or a skill")
	case len(intent.Text) > teach.MaxIntentBytes:
		err = fmt.Errorf("an intent has at most %d bytes", teach.MaxIntentBytes)
	case intent.MaxAge < 0 || intent.MaxAge > cacheLifetime:
		err = fmt.Errorf("a result's maximum age is from 0 to %s", cacheLifetime)
	case intent.URL != "":
		r.site, err = skill.SiteOf(intent.URL)
	}
	if err = errors.Join(err, intent.checkChoice(), r.settings.Validate()); err != nil {
		return nil, fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	r.target = target{url: intent.URL, site: r.site, runner: r.Runner, markets: r.Markets}
	return r, nil
}

// withSiteChecked refuses a bad Site before anything is bought for it.
func (i Intent) withSiteChecked() (Intent, error) {
	if i.Site.Address == "" {
		return i, nil
	}
	base, err := i.Site.Base()
	if err != nil {
		return i, err
	}
	if origin, _ := skill.OriginOf(i.URL); i.URL != "" && origin != base.Origin {
		return i, fmt.Errorf("%w: the url is not a page of the site %s", home.ErrInvalid, base)
	}
	if i.Skill == "" {
		i.URLByPerson = i.URLByPerson || i.Site.ByPerson
		i.URL, i.Site = cmp.Or(i.URL, i.Site.Address), library.Site{}
	}
	return i, nil
}

func (r *attempt) resolve(ctx context.Context) error {
	for _, id := range r.intent.Not {
		if err := r.refuse(ctx, id); err != nil {
			return err
		}
	}
	if r.intent.Skill != "" {
		return r.useChosen(ctx, r.intent.Skill)
	}
	if !r.intent.NoneFits {
		if err := r.useInstalled(ctx); err != nil || r.Status != "" {
			return err
		}
	}
	switch {
	case r.intent.Resume != "":
		return fmt.Errorf("%w: no installed skill fits the intent, so name the one that the resume token is from",
			home.ErrInvalid)
	case r.intent.NoneFits || r.Markets.URL == "":
	case r.intent.DryRun:
		r.Result = r.unpaidPlan("no installed skill surely fits, and the market charges for a search")
	default:
		if err := r.useMarket(ctx); err != nil || r.Status != "" {
			return err
		}
	}
	if len(r.near) > 0 {
		r.offer(r.near, whyAsk(withoutRepeats(r.near)))
	}
	if r.Status != "" {
		return nil
	}
	return r.withoutSkill(ctx)
}

func whyAsk(near []match) string {
	switch sure := slices.DeleteFunc(slices.Clone(near), func(m match) bool { return !m.sure() }); {
	case len(sure) == 0:
		return "no skill surely fits, but these may"
	case len(sure) > 1:
		return "several skills fit"
	case !sure[0].Takes:
		return "the skill that fits has other inputs"
	default:
		return "the skill that fits runs only if you choose it: " + cmp.Or(sure[0].risk, "other skills are close")
	}
}

// withoutSkill gets the task learned by a bounty or in the browser, if the intent says which page to start on.
func (r *attempt) withoutSkill(ctx context.Context) error {
	if !r.intent.DryRun {
		if err := r.useBounty(ctx); err != nil || r.Status != "" {
			return err
		}
		if err := r.browse(ctx); err != nil || r.Status != "" {
			return err
		}
	}
	r.Path, r.Result = "", replay.Result{
		Status: replay.Failed, Code: CodeNoSkill, Reason: "no skill fits this intent and these inputs",
		Next: advice.Of(advice.TeachTask),
	}
	if d := r.Adoption; d != nil && d.Fees >= d.Rediscovery {
		r.Code, r.Reason = CodeCheaperToBrowse, d.Reason
		r.Next = r.Next.Then(advice.Of(advice.PayFeesAnyway))
	}
	return nil
}

func (r *attempt) note(format string, args ...any) {
	r.Notes = append(r.Notes, advice.Textf(format, args...))
}
