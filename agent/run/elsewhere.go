package run

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/agent/guard"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/neterr"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/replay/guest"
	"github.com/wayfare-market/wayfare/replay/look"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/product"
	"github.com/wayfare-market/wayfare/skill/sharing"
	"github.com/wayfare-market/wayfare/skill/travel"
)

// CodeOtherProduct means that the site which was named plainly runs other software than the skill is for.
const CodeOtherProduct replay.Code = "other_product"

const (
	// lookLifetime is how long what an installation showed is believed.
	lookLifetime = time.Hour
	// refusalLifetime is how long it is believed against a skill. The site may just have been put right.
	refusalLifetime = 10 * time.Second
	lookTimeout     = 15 * time.Second
	// homeLookTimeout is short, since the home may be long gone and the run does not need it.
	homeLookTimeout = 2 * time.Second
	maxLookBytes    = 2 << 20
)

// RunAt performs an installed skill on the installation that site names, and says which skill answered. The error is for
// a skill that cannot be loaded, or cannot go there.
func (r *Runner) RunAt(ctx context.Context, id string, site library.Site, call replay.Call) (library.Answer, error) {
	entry, err := r.library.Get(id)
	if err != nil {
		return library.Answer{}, r.library.WithNearIDs(id, err)
	}
	if !call.DryRun {
		r.LookAhead(ctx, entry, site)
	}
	if entry, err = r.library.At(entry, site); err != nil {
		return library.Answer{}, err
	}
	result, err := r.RunEntry(ctx, entry, call, new(purse.Bills))
	return r.library.Installations().Answer(id, site, call, result), err
}

// LookAhead looks at the site to which an installed skill is about to go, since that can show [library.Library.At] the
// prefix of the skill's own home. Whatever is wrong with the site is left for the run to report.
func (r *Runner) LookAhead(ctx context.Context, installed library.Entry, site library.Site) {
	if away, err := r.library.Installations().Moved(installed, site); err == nil {
		r.Refusal(ctx, away)
	}
}

// Look returns what an installation shows a guest, and asks it at most once an hour. from chooses the address guard.
func (r *Runner) Look(ctx context.Context, at travel.Base, from library.Source) (product.Sighting, error) {
	return r.lookWithin(ctx, at, from, lookLifetime)
}

func (r *Runner) lookWithin(ctx context.Context, at travel.Base, from library.Source, age time.Duration) (product.Sighting, error) {
	if last := r.library.Installations().LastLook(at); r.home.Within(last.At, age) {
		return last.Seen, nil
	}
	fetcher, err := r.guest(from)
	if err != nil {
		return product.Sighting{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	seen, err := look.At(ctx, fetcher, at.String()+"/")
	if err == nil {
		r.library.Installations().KeepLook(at, seen)
	}
	return seen, err
}

func (r *Runner) guest(from library.Source) (guest.Fetcher, error) {
	settings, err := r.home.Settings()
	if err != nil {
		return guest.Fetcher{}, err
	}
	return guest.Fetcher{Transport: guarded(from, settings.PrivateOrigins), UserAgent: replay.DefaultUserAgent, MaxBytes: maxLookBytes}, nil
}

// A searched is how a look.Search ended, and when.
type searched struct {
	at           time.Time
	foundNothing bool
}

// lacksProduct reports whether a site whose front page shows too little has nothing else of the product either.
func (r *Runner) lacksProduct(ctx context.Context, entry library.Entry, wanted skill.Product, front product.Sighting) bool {
	search, ok := look.SearchFor(wanted, entry.Skill, entry.Route.To.String(), front)
	if !ok {
		return false
	}
	if kept, ok := r.searches.Load(search.String()); ok {
		if last := kept.(searched); r.home.Within(last.at, refusalLifetime) || !last.foundNothing && r.home.Within(last.at, lookLifetime) {
			return last.foundNothing
		}
	}
	fetcher, err := r.guest(entry.Source)
	if err != nil {
		return false // The run reports the settings.
	}
	brief, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	foundNothing := search.FindsNothing(brief, fetcher)
	if ctx.Err() == nil {
		r.searches.Store(search.String(), searched{r.home.Now(), foundNothing})
	}
	return foundNothing
}

// guarded returns nil, which is the default transport, for the user's own skill.
func guarded(from library.Source, privateOrigins []string) http.RoundTripper {
	if market := from.GuardedBy(); market != "" {
		return guard.For(market, from.Allowed(privateOrigins)...)
	}
	return nil
}

// Refusal returns the result of a run that must send nothing, since a guest's look at the other installation failed or
// showed another product. It is nil if the run may go on.
func (r *Runner) Refusal(ctx context.Context, entry library.Entry) *replay.Result {
	// A delisted site gets no request at all, and its terms refuse the run.
	if !entry.IsElsewhere() || r.isDelisted(ctx, entry) {
		return nil
	}
	fingerprint := r.fingerprintOf(ctx, entry)
	if fingerprint == nil {
		return nil
	}
	wanted, to := *fingerprint, entry.Route.To
	seen, err := r.Look(ctx, to, entry.Source)
	showsOther := func() bool {
		return err == nil && (product.Compare(wanted, seen) == product.Other || r.lacksProduct(ctx, entry, wanted, seen))
	}
	isOther := showsOther()
	if isOther {
		seen, err = r.lookWithin(ctx, to, entry.Source, refusalLifetime)
		isOther = showsOther()
	}
	refusal := &replay.Result{Status: replay.Failed, Via: replay.ViaHTTP}
	switch {
	case ctx.Err() != nil:
		refusal.Status, refusal.Code, refusal.Reason = replay.Cancelled, replay.CodeCancelled, "the call was cancelled"
	case err != nil:
		refusal.Code, refusal.Next = replay.CodeUnreachable, replay.CodeUnreachable.Next()
		refusal.Reason = fmt.Sprintf("%s could not be looked at as a guest: %v", to, neterr.Plain(err))
	case isOther:
		refusal.Code = CodeOtherProduct
		refusal.Reason = fmt.Sprintf("the skill is for %s, and %s shows %s, so no input or login was sent",
			cmp.Or(wanted.Name, "the software of "+entry.Route.From.String()), to, cmp.Or(seen.Name, "other software"))
		refusal.Next = advice.Plain("Check the address. If the product is served under a path there, add that path.")
	default:
		return nil
	}
	return refusal
}

// fingerprintOf returns what another installation is compared with, or nil. If the recordings gave no fingerprint, as
// those of an API alone do not, the home's front page stands in. That page is not the task's own, so it counts only if
// both sites name their product. A bought skill's home is its seller's host, which is not told of a buyer's runs.
func (r *Runner) fingerprintOf(ctx context.Context, entry library.Entry) *skill.Product {
	if entry.Skill.Product != nil || entry.Source.GuardedBy() != "" {
		return entry.Skill.Product
	}
	from := entry.Route.From
	if there, err := r.Look(ctx, entry.Route.To, entry.Source); err != nil || there.Name == "" {
		return nil
	}
	if failedAt, failed := r.silentHomes.Load(from); failed && r.home.Within(failedAt.(time.Time), lookLifetime) {
		return nil
	}
	brief, cancel := context.WithTimeout(ctx, homeLookTimeout)
	defer cancel()
	seen, err := r.Look(brief, from, entry.Source)
	if err != nil && ctx.Err() == nil {
		r.silentHomes.Store(from, r.home.Now())
	}
	if err != nil || seen.Name == "" {
		return nil
	}
	return &skill.Product{Name: seen.Name, Marks: seen.Marks}
}

// noteElsewhere keeps a failure against its installation alone, and says what may be different there.
func (r *Runner) noteElsewhere(entry library.Entry, result replay.Result) replay.Result {
	if result.Code == replay.CodeMissingInput && entry.IsElsewhere() {
		for _, in := range entry.Skill.Inputs {
			// Such an input means that no login is saved there, and saving one supplies it too.
			if in.Description == sharing.StandsForUnsettled && entry.Skill.NeedsLogin() {
				result.Status, result.Code, result.Missing = replay.Failed, replay.CodeLoginRequired, nil
				result.Reason, result.Next = "no login is saved for "+entry.Route.To.Origin, replay.CodeLoginRequired.Next()
				return result
			}
			if in.Description == sharing.StandsForPrivate || in.Description == sharing.StandsForUnsettled {
				result.Next = result.Next.Then(advice.Textf("About %s: %s", in.Name, in.Description))
			}
		}
	}
	if !entry.IsElsewhere() || !library.MayBeBroken(entry, result) {
		return result
	}
	to, seen := entry.Route.To, r.library.Installations().LastLook(entry.Route.To).Seen
	r.library.Usages().Change(entry, func(u *library.Usage) { u.Broken = result.Reason })
	result.Next = advice.Plain("Check the inputs. If they are right, this installation differs from the skill's own: teach the task there.")
	if entry.Skill.Product == nil {
		return result
	}
	if _, prefix, ok := product.Locate(*entry.Skill.Product, seen); ok && prefix != to.Prefix {
		result.Next = advice.Textf("The site's pages say that it is served at %s%s. Name that as the site.", to.Origin, prefix)
	}
	return result
}

// Cookies implements replay.Vault. Imported cookies are kept by site, so on another host of the home's own site it leaves
// out those that the home is sent: they are the home's session.
func (t storedTokens) Cookies(site string) ([]cookies.Cookie, error) {
	imported, err := t.Vault.Cookies(site)
	if !t.route.StaysOnSite() || t.route.From.Origin == t.route.To.Origin {
		return imported, err
	}
	home, _ := url.Parse(t.route.From.Origin) // It is an origin.
	return slices.DeleteFunc(slices.Clone(imported), func(c cookies.Cookie) bool {
		return c.Host() == home.Hostname() || strings.HasPrefix(c.Domain, ".") && strings.HasSuffix(home.Hostname(), c.Domain)
	}), err
}
