package learn

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A take is a recording without its noise.
type take struct {
	calls []*call
	// refused holds the calls that were answered with an error.
	refused []*call
	inputs  map[string]string
	answer  string
	login   *login
	// usernames and secrets are what the recording signed in with.
	usernames, secrets []string
	private            private
	hasSocket          bool
	teaching           teaching
	typed              []Typed
}

// A call is a first-party request for a page or for data.
type call struct {
	request
	take    *take
	index   int
	kind    string
	started time.Time
	cookies []*http.Cookie
	// sets names the cookies that the response, or its redirects, set.
	sets []string
	// doc is the response at the end of the redirects, as replay will see it.
	doc        *extract.Doc
	redirected bool
	writes     bool
	effect     callEffect
	operation  string
	// vocabulary is the words of the response.
	vocabulary func() words.Set
	// controls are the form fields of the response, by name.
	controls func() map[string]*goquery.Selection
}

func newTake(r Recording) *take {
	t := &take{inputs: maps.Clone(r.Inputs), answer: strings.TrimSpace(r.Answer), typed: r.Typed}
	isFirstParty := firstParty(r.Exchanges)
	awaiting := map[string][]*call{}
	for _, x := range r.Exchanges {
		t.hasSocket = t.hasSocket || x.Status == http.StatusSwitchingProtocols || len(x.Frames) > 0
		u, err := url.Parse(x.URL)
		if err != nil || x.Status < http.StatusOK || !isFirstParty(u) || isNoise(x, u) {
			continue
		}
		c := t.newCall(x, u)
		// Earlier hops of a redirect end where this one does.
		chain := slices.Concat(awaiting[withoutFragment(u)], []*call{c})
		delete(awaiting, withoutFragment(u))
		for _, hop := range chain {
			hop.doc, hop.redirected = c.doc, hop != c
			for _, cookie := range (&http.Response{Header: x.ResponseHeader}).Cookies() {
				hop.sets, t.secrets = append(hop.sets, cookie.Name), appendIfToken(t.secrets, cookie.Value)
			}
		}
		if next, err := u.Parse(x.ResponseHeader.Get("Location")); err == nil && isRedirect(x) {
			awaiting[withoutFragment(next)] = chain
		}
		t.calls = append(t.calls, c)
	}
	t.calls = slices.DeleteFunc(t.calls, func(c *call) bool {
		if c.doc.Status >= http.StatusBadRequest {
			t.refused = append(t.refused, c)
		}
		return c.doc.Status >= http.StatusBadRequest
	})
	for i, c := range t.calls {
		c.index = i
	}
	return t
}

func isRedirect(x Exchange) bool { return x.Status/100 == 3 && x.ResponseHeader.Get("Location") != "" }

func withoutFragment(u *url.URL) string {
	return strings.ToLower(u.Host) + cmp.Or(u.Path, "/") + "?" + u.Query().Encode()
}

func (t *take) newCall(x Exchange, u *url.URL) *call {
	header := http.Header{}
	maps.Copy(header, x.RequestHeader)
	// A browser turns a login in the URL into this header, and recorders often miss it.
	if password, ok := u.User.Password(); ok {
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	u.User = nil
	sent := &http.Request{Header: header}
	if username, password, ok := sent.BasicAuth(); ok && (!slices.Contains(t.usernames, username) || !slices.Contains(t.secrets, password)) {
		t.usernames, t.secrets = append(t.usernames, username), append(t.secrets, password)
	}
	c := &call{
		request: t.parseRequest(x.Method, u, header, x.RequestBody), take: t, kind: x.Kind, started: x.Started,
		cookies: sent.Cookies(), doc: extract.NewDoc(u, x.Status, x.ResponseHeader, x.ResponseBody),
	}
	for _, cookie := range c.cookies {
		t.secrets = appendIfToken(t.secrets, cookie.Value)
	}
	literal := c.step(func(s slot) (skill.Pair, bool) {
		return skill.Pair{Name: template.Literal(s.name), Value: s.literal(s.value)}, true
	})
	c.writes, c.operation, c.effect.referer = effects.StepMayWrite(literal), literal.Operation(), header.Get("Referer")
	c.vocabulary = sync.OnceValue(func() words.Set { return words.NewSet(c.doc.Readable() + " " + extract.Flatten(c.doc.Embedded())) })
	c.controls = sync.OnceValue(func() map[string]*goquery.Selection { return controlsOf(c) })
	return c
}

// Each request repeats the cookies of the last, so looking this far back drops the repeats.
const recentSecrets = 200

func appendIfToken(secrets []string, value string) []string {
	if !slices.Contains(secrets[max(0, len(secrets)-recentSecrets):], value) && sensitive.HoldsToken(value) {
		return append(secrets, value)
	}
	return secrets
}

// firstParty accepts the sites whose pages the tab showed, or else the site that was asked most.
func firstParty(exchanges []Exchange) func(*url.URL) bool {
	sites, asked := map[string]bool{}, map[string]int{}
	for _, x := range exchanges {
		site := siteWithoutPort(x.URL)
		asked[site]++
		isPage := x.Kind == "document" || (x.Kind == "" && strings.Contains(x.ResponseHeader.Get("Content-Type"), "html"))
		if isPage && x.Status == http.StatusOK && (len(sites) == 0 || x.RequestHeader.Get("Sec-Fetch-Dest") == "document") {
			sites[site] = true
		}
	}
	if len(sites) == 0 {
		// The page was open before recording began, and its requests name it.
		for _, x := range exchanges {
			if site := siteWithoutPort(cmp.Or(x.RequestHeader.Get("Origin"), x.RequestHeader.Get("Referer"))); site != "" && asked[site] > 0 {
				asked[site] += len(exchanges)
			}
		}
		delete(asked, "")
		if len(asked) > 0 {
			sites[slices.MaxFunc(slices.Sorted(maps.Keys(asked)), func(a, b string) int { return asked[a] - asked[b] })] = true
		}
	}
	delete(sites, "")
	return func(u *url.URL) bool { return sites[siteWithoutPort(u.String())] }
}

func siteWithoutPort(rawURL string) string {
	site, _ := skill.SiteOf(rawURL)
	return (&url.URL{Host: site}).Hostname()
}

var (
	assetKinds = words.NewSet("image font stylesheet media manifest preflight ping beacon cspviolationreport texttrack eventsource websocket")
	assetType  = lazyregexp.New(`(?i)^(image|font|audio|video)/|css|font|wasm|manifest|event-stream`)
	assetPath  = lazyregexp.New(`(?i)\.(m?js|css|map|png|jpe?g|gif|svg|ico|webp|avif|woff2?|ttf|otf|wasm)$`)
	buildFile  = lazyregexp.New(`\.(m?js|css)\.map$|/manifest\.json$`)
	// These words also name real routes, so they mark noise only when the answer is trivial.
	noiseWords = words.NewSet("analytics telemetry beacon collect pixel rum heartbeat keepalive ping healthz")
)

const trivialBodyBytes = 64

func isNoise(x Exchange, u *url.URL) bool {
	contentType := x.ResponseHeader.Get("Content-Type")
	switch {
	case assetKinds[x.Kind], assetType().MatchString(contentType), x.Method == http.MethodOptions, x.Method == http.MethodHead:
		return true
	case x.Kind == "script", strings.Contains(contentType, "script"):
		return extract.NewDoc(u, x.Status, x.ResponseHeader, x.ResponseBody).Format() != skill.JSON
	case assetPath().MatchString(u.Path) && !strings.Contains(contentType, "json") && !strings.Contains(contentType, "html"):
		return true
	default:
		return buildFile().MatchString(u.Path) || (noiseWords.In(u.Path) && len(x.ResponseBody) < trivialBodyBytes && !isRedirect(x))
	}
}
