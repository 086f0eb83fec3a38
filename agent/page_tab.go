package agent

import (
	"context"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// pageStepTimeout leaves a render time to say which step failed.
const pageStepTimeout = 15 * time.Second

// A tab is a recorded browser, which may have the user's logins. Whatever it shows must pass through mask.
type tab struct {
	agent   *Agent
	browser *capture.Session
	inputs  map[string]string
	from    source
	close   func()
	// guest leaves the vault's cookies out.
	guest bool
	// seeded names the vault's cookies that the browser has been given.
	seeded []string
	// actedAt is when it first did more than open a page.
	actedAt time.Time
}

func (a *Agent) profilePath() string { return filepath.Join(a.home, "browser") }

func (a *Agent) openTab(ctx context.Context, inputs map[string]string, from source) (*tab, error) {
	return a.launch(ctx, capture.Options{Inputs: inputs, StepTimeout: pageStepTimeout, LoginsFrom: a.profilePath()}, from)
}

// launch keeps the browser to the addresses that a skill from that source may reach.
func (a *Agent) launch(ctx context.Context, options capture.Options, from source) (*tab, error) {
	if options.Login = a.loginFor; a.workshop != nil {
		from = a.workshop.confine(&options)
	}
	t := &tab{agent: a, inputs: options.Inputs, from: from, guest: options.Profile == "" && options.LoginsFrom == ""}
	proxy, stopProxy, err := a.guardProxy(from)
	if err != nil {
		return nil, err
	}
	options.Proxy, options.HoldsSecret = proxy, t.holdsSecret
	if t.browser, err = capture.Open(ctx, options); err != nil {
		stopProxy()
		return nil, err
	}
	t.close = func() {
		t.browser.Close()
		stopProxy()
	}
	return t, nil
}

func (t *tab) do(ctx context.Context, step capture.Step) error {
	if step.Action != capture.Goto {
		if t.actedAt.IsZero() {
			t.actedAt = time.Now()
		}
	} else if filled, err := step.Filled(t.inputs); err == nil {
		if err := t.seed(ctx, filled.Value); err != nil {
			return err
		}
	}
	return t.browser.Do(ctx, step)
}

// doUnlessChallenged looks first, since to act on a challenge would be to answer it for the person.
func (t *tab) doUnlessChallenged(ctx context.Context, step capture.Step) error {
	if step.Action != capture.Goto && step.Action != capture.Wait && step.Action != capture.WaitGone {
		// The step itself says what is wrong with a page that cannot be read.
		if view, _ := t.browser.Glance(ctx); wallOf(view) == replay.CodeChallenge {
			return errChallenge
		}
	}
	return t.do(ctx, step)
}

// seed gives each of an origin's cookies once, so that those which the site has renewed since are left alone.
func (t *tab) seed(ctx context.Context, address string) error {
	origin, err := skill.OriginOf(address)
	if err != nil || t.guest {
		return err
	}
	// A vault that cannot be read leaves the site's public pages open.
	saved, _ := t.agent.cookiesFor(origin)
	var fresh []cookies.Cookie
	for _, c := range saved {
		if slot := c.Domain + c.Path + " " + c.Name; !slices.Contains(t.seeded, slot) && !cookies.IsClearance(c.Name) {
			t.seeded, fresh = append(t.seeded, slot), append(fresh, c)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	return t.browser.SetCookies(ctx, fresh)
}

// A MissingLoginError means that the vault has no login for a page's form.
type MissingLoginError struct{ Origin string }

func (e *MissingLoginError) Error() string {
	return "the vault has no login for " + e.Origin
}

func (a *Agent) loginFor(origin string) (username, password string, err error) {
	password, saved, err := vault{a}.Secret(origin, "password")
	if err == nil && !saved {
		err = advice.With(&MissingLoginError{origin}, advice.Remedy{Kind: advice.AskForLogin, Origin: origin})
	}
	if err == nil {
		username, _, err = vault{a}.Secret(origin, "username")
	}
	return username, password, err
}

var errChallenge = advice.NewError("the site shows a challenge, which is for a person to answer", advice.OpenForPerson)

// wallOf says what a page shows in place of its content, if anything.
func wallOf(view capture.View) replay.Code {
	code := replay.Obstacle(view.Title+" "+words.Squeeze(view.Prose), view.Captcha, view.Password)
	if code == "" && view.Status == http.StatusUnauthorized {
		return replay.CodeLoginRequired
	}
	return code
}
