// Package browser opens recorded browser tabs, and performs in them the reads that only a page can do.
//
// A tab may hold the user's logins, so every text that it shows is masked before it is returned. A tab for a
// stranger's skill stays behind the address guard, and no tab acts on a challenge.
package browser

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/wayfare-market/wayfare/agent/guard"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/signin"
	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay/advice"
)

// MaxTabs bounds the open sessions, and the renders at once. It is small because each tab is a whole browser.
const MaxTabs = 4

// Logins are the secrets that a browser may use.
type Logins interface {
	Secret(origin, name string) (value string, saved bool, err error)
	// CookiesFor returns those that the user saved or imported for the origin.
	CookiesFor(origin string) ([]cookies.Cookie, error)
	// SignIn returns what earlier pages held for a site, and KeepSignIn saves what this one did to it.
	SignIn(site string) (state signin.State, epoch int, err error)
	KeepSignIn(signin.Change) (kept bool, err error)
	// Masker hides all the secrets.
	Masker() *mask.Masker
}

// A Launcher opens tabs.
type Launcher struct {
	logins Logins
	// profile is the folder in which a visible window keeps its logins. A guest has none.
	profile string
	// privateOrigins returns those that a guarded tab may reach.
	privateOrigins func() ([]string, error)
	// home has the settings and the folder for files. A guest has none.
	home *home.Home
	// market, if set, puts every tab behind the address guard of that market.
	market string
	// admit, if set, can refuse each request.
	admit func(context.Context, capture.Request) error
	// sendsNoCookies starts every tab with none.
	sendsNoCookies bool
}

// New returns the launcher of the user's own browser. No browser starts until a tab is opened.
func New(h *home.Home, logins Logins) *Launcher {
	return &Launcher{logins: logins, home: h, profile: h.Path("browser"), privateOrigins: func() ([]string, error) {
		settings, err := h.Settings()
		return settings.PrivateOrigins, err
	}}
}

// NewGuestAt is NewGuest for an origin that the user has named, and that may therefore be private.
func NewGuestAt(origin string, admit func(context.Context, capture.Request) error) *Launcher {
	l := NewGuest(origin, admit)
	l.privateOrigins = func() ([]string, error) { return []string{origin}, nil }
	return l
}

// NewGuest returns a launcher for a task that a stranger has posted at a market. Its tabs have no profile,
// cookies or logins, reach no private address, and send only the requests that admit allows.
func NewGuest(market string, admit func(context.Context, capture.Request) error) *Launcher {
	noOrigins := func() ([]string, error) { return nil, nil }
	return &Launcher{logins: noLogins{}, privateOrigins: noOrigins, market: market, admit: admit}
}

// ErrNoLogins means that a guest's tab was asked to sign in.
var ErrNoLogins = errors.New("a bounty's browser has no logins, and a bounty is never for a site behind one")

type noLogins struct{}

func (noLogins) Secret(string, string) (string, bool, error) { return "", false, ErrNoLogins }
func (noLogins) CookiesFor(string) ([]cookies.Cookie, error) { return nil, nil }
func (noLogins) SignIn(string) (signin.State, int, error)    { return signin.State{}, 0, nil }
func (noLogins) KeepSignIn(signin.Change) (bool, error)      { return false, nil }
func (noLogins) Masker() *mask.Masker                        { return mask.New() }

// Options describe a tab in which the user teaches a task.
type Options struct {
	Inputs      map[string]string
	StepTimeout time.Duration
	// Visible opens a window, which uses the profile and changes it.
	Visible bool
	// UseProfile gives a headless tab a copy of the profile's logins.
	UseProfile bool
}

// OpenFor opens a tab for the user's own task.
func (l *Launcher) OpenFor(ctx context.Context, o Options) (*Tab, error) {
	options := capture.Options{Visible: o.Visible, Inputs: o.Inputs, StepTimeout: o.StepTimeout}
	use := noCookies
	if o.Visible {
		options.Profile, use = l.profile, personsSignIns
	} else if o.UseProfile {
		options.LoginsFrom, use = l.profile, sharedSignIns
	}
	return l.launch(ctx, options, library.Source{}, use)
}

// pageStepTimeout is well under the limit of a whole render, so that an error can name the step that failed.
const pageStepTimeout = 15 * time.Second

// Open opens a headless tab with the user's logins. from chooses its address guard. A tab for a stranger's skill does
// not get the sign-ins of other pages, since nothing here says that the user has approved the skill.
func (l *Launcher) Open(ctx context.Context, inputs map[string]string, from library.Source) (*Tab, error) {
	if from.GuardedBy() != "" {
		return l.open(ctx, inputs, from, givenCookies)
	}
	return l.open(ctx, inputs, from, sharedSignIns)
}

// openToRedo opens a tab for the steps of an installed skill.
func (l *Launcher) openToRedo(
	ctx context.Context, entry library.Entry, steps library.Task, inputs map[string]string,
) (*Tab, error) {
	if entry.IsElsewhere() {
		l = l.awayFromHome(entry.Route)
	}
	switch {
	case l.sendsNoCookies:
		return l.open(ctx, inputs, entry.Source, noCookies)
	case entry.Source.Bought() && !entry.Approved:
		return l.open(ctx, inputs, entry.Source, givenCookies)
	case slices.ContainsFunc(steps.Steps, func(s capture.Step) bool { return s.Action == capture.Login }):
		return l.open(ctx, inputs, entry.Source, ownSignIn)
	default:
		return l.open(ctx, inputs, entry.Source, sharedSignIns)
	}
}

func (l *Launcher) open(ctx context.Context, inputs map[string]string, from library.Source, use signInUse) (*Tab, error) {
	return l.launch(ctx, capture.Options{Inputs: inputs, StepTimeout: pageStepTimeout, LoginsFrom: l.profile}, from, use)
}

// launch keeps the browser to the addresses that a skill from that source may reach.
func (l *Launcher) launch(ctx context.Context, options capture.Options, from library.Source, use signInUse) (*Tab, error) {
	options.Login, options.Admit = l.loginFor, l.admit
	if l.market != "" {
		from, use = library.Source{MendedFrom: l.market}, noCookies
	}
	t := &Tab{logins: l.logins, inputs: options.Inputs, From: from}
	proxy, stopProxy, err := l.guardProxy(from)
	if err != nil {
		return nil, err
	}
	options.Proxy, options.Masking = proxy, t.Masking
	if t.Capture, err = capture.Open(ctx, options); err != nil {
		stopProxy()
		return nil, err
	}
	t.begin(use, stopProxy)
	return t, nil
}

// begin starts keeping the sign-ins of a tab that has just opened. Closing the tab ends with cleanUp.
func (t *Tab) begin(use signInUse, cleanUp func()) {
	t.signIns = newSignInKeeper(t, use)
	t.Close = sync.OnceFunc(func() {
		if err := t.KeepSignIns(); err != nil {
			slog.Warn("the page's sign-in was not kept, so the next page starts without it", "error", err)
		}
		t.Capture.Close()
		cleanUp()
	})
}

// KeepSignIns saves in the vault what the tab has done to the user's sign-ins. Close does so too, but reports nothing.
func (t *Tab) KeepSignIns() error { return t.signIns.keep() }

// NoteSignIn says in a recording whether the tab was given an earlier page's sign-in to a site, and how that was made.
func (t *Tab) NoteSignIn(recording *trace.Recording, site string) {
	recording.BeganSignedIn, recording.EarlierSignIn = t.signIns.gaveSignIn(site)
}

// guardProxy starts a proxy that applies a bought skill's address guard to the browser, since a seller's page could
// lead it to any address. The user's own skill gets no guard.
func (l *Launcher) guardProxy(from library.Source) (url string, stop func(), _ error) {
	if from.GuardedBy() == "" {
		return guard.UnguardedProxy()
	}
	allowed, err := l.privateOrigins()
	if err != nil {
		return "", nil, err
	}
	return guard.For(from.GuardedBy(), from.Allowed(allowed)...).Proxy()
}

// A MissingLoginError means that the vault has no login for a page's form.
type MissingLoginError struct{ Origin string }

func (e *MissingLoginError) Error() string {
	return "the vault has no login for " + e.Origin
}

func (l *Launcher) loginFor(origin string) (username, password string, err error) {
	password, saved, err := l.logins.Secret(origin, "password")
	if err == nil && !saved {
		err = advice.With(&MissingLoginError{origin}, advice.Remedy{Kind: advice.AskForLogin, Origin: origin})
	}
	if err == nil {
		username, _, err = l.logins.Secret(origin, "username")
	}
	return username, password, err
}
