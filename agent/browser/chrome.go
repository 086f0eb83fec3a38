package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// A Consent is the person's leave to work in a tab of their own Chrome.
type Consent struct {
	// DataFolder says which browser is meant.
	DataFolder string `json:"data_folder,omitempty"`
	// Sites are those that the tab may show, each with the time at which that ends.
	Sites map[string]time.Time `json:"sites"`
}

// Consents keeps the consent in a home, where every process sees a change at once.
type Consents struct{ Home *home.Home }

func (c Consents) path() string { return c.Home.Path("chrome.json") }

// Current returns what is allowed now.
func (c Consents) Current() (Consent, error) {
	consent := Consent{Sites: map[string]time.Time{}}
	if err := home.ReadJSON(c.path(), &consent); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Consent{}, fmt.Errorf("read %s, which can be deleted: %w", c.path(), err)
	}
	maps.DeleteFunc(consent.Sites, func(_ string, until time.Time) bool { return !c.Home.Now().Before(until) })
	return consent, nil
}

// Grant records the person's yes. Nothing that a model can call may lead here.
func (c Consents) Grant(dataFolder string, sites []string, period time.Duration) (Consent, error) {
	return c.change(func(consent *Consent) {
		// A yes for one browser is none for another.
		if consent.DataFolder != dataFolder || consent.Sites == nil {
			*consent = Consent{dataFolder, map[string]time.Time{}}
		}
		for _, site := range sites {
			consent.Sites[site] = c.Home.Now().Add(period)
		}
	})
}

// Withdraw ends the consent for every site.
func (c Consents) Withdraw() (Consent, error) {
	return c.change(func(consent *Consent) { *consent = Consent{Sites: map[string]time.Time{}} })
}

func (c Consents) change(edit func(*Consent)) (consent Consent, _ error) {
	err := c.Home.Locked("chrome", func() error {
		consent, _ = c.Current() // A damaged file allows nothing, and is replaced.
		edit(&consent)
		data, err := json.Marshal(consent)
		if err != nil {
			return err
		}
		return home.WritePrivate(c.path(), data)
	})
	return consent, err
}

// allow returns the data folder of the browser in which an address may be shown.
func (c Consents) allow(address string) (dataFolder string, _ error) {
	site, err := skill.SiteOf(address)
	if err != nil {
		return "", fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	consent, err := c.Current()
	if _, allowed := consent.Sites[site]; err == nil && !allowed {
		err = advice.With(fmt.Errorf("%w: the person has not let Wayfare use their own Chrome on %s", home.ErrInvalid, site),
			advice.Remedy{Kind: advice.AllowOwnChrome, Origin: site})
	}
	return consent.DataFolder, err
}

// consentInterval bounds how long a tab is recorded after the consent has ended.
const consentInterval = 500 * time.Millisecond

// OpenInChrome opens a tab in the person's own running Chrome, for a task that begins at firstURL. The tab has all their
// logins, so it shows only the sites that they have allowed, and is let go when one that it has shown no longer is.
func (l *Launcher) OpenInChrome(ctx context.Context, firstURL string, inputs map[string]string) (*Tab, error) {
	if l.home == nil {
		return nil, ErrNoLogins
	}
	consents := Consents{l.home}
	dataFolder, err := consents.allow(firstURL)
	if err != nil {
		return nil, err
	}
	// allowedHere also fails once the consent has moved to another browser.
	allowedHere := func(address string) error {
		folder, err := consents.allow(address)
		if err == nil && folder != dataFolder {
			err = errors.New("the person has since allowed another browser")
		}
		return err
	}
	t := &Tab{logins: l.logins, inputs: inputs, mayOpen: allowedHere}
	t.Capture, err = capture.Borrow(ctx, dataFolder, firstURL, capture.Options{
		Inputs: inputs, StepTimeout: pageStepTimeout, Login: l.loginFor, Masking: t.Masking,
		Admit: func(_ context.Context, r capture.Request) error {
			if !r.TopLevel {
				return nil
			}
			return allowedHere(r.URL)
		},
	})
	if err != nil {
		return nil, err
	}
	t.begin(chromesSignIns, func() {})
	go t.closeUnless(func() (err error) {
		for _, origin := range append(t.Capture.ShownOrigins(), firstURL) {
			err = errors.Join(err, allowedHere(origin))
		}
		return err
	})
	return t, nil
}

func (t *Tab) closeUnless(stillAllowed func() error) {
	for stillAllowed() == nil {
		select {
		case <-t.Capture.Closed():
			return
		case <-time.After(consentInterval):
		}
	}
	t.Capture.Close()
}
