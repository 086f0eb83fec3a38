// Package decode cuts a recording's requests into their values, and lines up the same request across
// recordings. It says what was sent, and leaves it to the later stages to say why.
package decode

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

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/urlquery"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// InputNames returns the names of the task's inputs, sorted.
func (t *Example) InputNames() []string { return slices.Sorted(maps.Keys(t.Inputs)) }

// controlsOf indexes a page's form fields by name.
func controlsOf(c *Call) map[string]*goquery.Selection {
	if c.Doc.Format() != skill.HTML {
		return nil
	}
	byName := map[string]*goquery.Selection{}
	for _, field := range c.Doc.HTML().Find("input[name], textarea[name], select[name], button[name]").EachIter() {
		if name := field.AttrOr("name", ""); byName[name] == nil || field.Is(PasswordField) {
			byName[name] = field
		}
	}
	return byName
}

const (
	// PasswordField selects the fields that take a password.
	PasswordField = "input[type=password], input[autocomplete*=password]"
	// ChoiceField selects the controls whose value is chosen and not typed.
	ChoiceField = "select, button, [type=hidden], [type=submit], [type=checkbox], [type=radio], [type=image]"
)

// SetCalls replaces the example's calls, and numbers them again.
func (t *Example) SetCalls(calls []*Call) {
	t.Calls = calls
	for i, c := range calls {
		c.Index = i
	}
}

// An Example is a recording without its assets, its trackers and its requests to other sites.
type Example struct {
	Calls []*Call
	// Refused holds the calls that were answered with an error.
	Refused []*Call
	Inputs  map[string]string
	// Lists names the inputs that have several values.
	Lists  []string
	Answer string
	Login  *SignIn
	// Usernames and Secrets are what the recording signed in with.
	Usernames, Secrets []string
	Private            PrivateValues
	HasSocket          bool
	Teaching           Teaching
	Typed              []trace.Typed
	// Received holds every message of the recording. Only some of them are in a call's response.
	Received []Received
	Scripts  Scripts
	// guestScripts are kept only if the page uses a hosted service, whose key they may hold.
	guestScripts [][]byte
}

// A Call is a first-party request for a page or for data.
type Call struct {
	request
	sending
	// Hosted marks a request to a service on another site, which gave the page its answer.
	Hosted bool
	// Refusal is the latest earlier request to this address that was refused, and may have been given a token.
	Refusal *Call
	Example *Example
	Index   int
	Kind    string
	Started time.Time
	Cookies []*http.Cookie
	// Sets names the cookies that the response, or its redirects, set.
	Sets []string
	// Doc is the response at the end of the redirects, as replay will see it.
	Doc        *extract.Doc
	Redirected bool
	Writes     bool
	Effect     CallEffect
	Operation  string
	// Vocabulary is the words of the response.
	Vocabulary func() words.Set
	// Controls are the form fields of the response, by name.
	Controls func() map[string]*goquery.Selection
}

// NewExample decodes a recording. Each call's response is the one at the end of its redirects.
func NewExample(r trace.Recording) *Example {
	t := &Example{Inputs: maps.Clone(r.Inputs), Answer: strings.TrimSpace(r.Answer), Typed: r.Typed, Scripts: scriptsOf(r)}
	isFirstParty := firstParty(r.Exchanges)
	hosted := hostedOrigin(r, isFirstParty)
	if hosted != "" {
		t.guestScripts = guestScripts(r)
	}
	awaiting := map[string][]*Call{}
	for _, x := range r.Exchanges {
		t.HasSocket = t.HasSocket || x.Status == http.StatusSwitchingProtocols || len(x.Frames) > 0
		u, err := url.Parse(x.URL)
		if err != nil || x.Status < http.StatusOK || !isFirstParty(u) && !isAt(x, hosted) || isNoise(x, u) {
			continue
		}
		c := t.newCall(x, u)
		if c.Hosted = !isFirstParty(u); c.Hosted && c.Page == nil {
			continue
		}
		// Earlier hops of a redirect end where this one does.
		chain := slices.Concat(awaiting[WithoutFragment(u)], []*Call{c})
		delete(awaiting, WithoutFragment(u))
		for _, hop := range chain {
			hop.Doc, hop.Redirected = c.Doc, hop != c
			for _, cookie := range cookies.SetBy(x.ResponseHeader) {
				hop.Sets, t.Secrets = append(hop.Sets, cookie.Name), appendIfToken(t.Secrets, cookie.Value)
			}
		}
		if next, err := u.Parse(x.ResponseHeader.Get("Location")); err == nil && isRedirect(x) {
			awaiting[WithoutFragment(next)] = chain
		}
		t.Calls = append(t.Calls, c)
	}
	linkRefusals(t.Calls)
	t.Calls = slices.DeleteFunc(t.Calls, func(c *Call) bool {
		if c.Doc.Status >= http.StatusBadRequest {
			t.Refused = append(t.Refused, c)
		}
		return c.Doc.Status >= http.StatusBadRequest
	})
	for i, c := range t.Calls {
		c.Index = i
	}
	return t
}

func isRedirect(x trace.Exchange) bool {
	return x.Status/100 == 3 && x.ResponseHeader.Get("Location") != ""
}

// WithoutFragment spells an address so that two spellings of one request are equal.
func WithoutFragment(u *url.URL) string {
	return strings.ToLower(u.Host) + cmp.Or(u.Path, "/") + "?" + urlquery.Of(u).Encode()
}

func (t *Example) newCall(x trace.Exchange, u *url.URL) *Call {
	header := http.Header{}
	maps.Copy(header, x.RequestHeader)
	// A browser turns a login in the URL into this header, and recorders often miss it.
	if password, ok := u.User.Password(); ok {
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	u.User = nil
	sent := &http.Request{Header: header}
	if username, password, ok := sent.BasicAuth(); ok && (!slices.Contains(t.Usernames, username) || !slices.Contains(t.Secrets, password)) {
		t.Usernames, t.Secrets = append(t.Usernames, username), append(t.Secrets, password)
	}
	c := &Call{
		Example: t, Kind: x.Kind, Started: x.Started,
		Cookies: cookies.SentIn(header), Doc: extract.NewDoc(u, x.Status, x.ResponseHeader, asSent(x.ResponseHeader, x.ResponseBody)),
	}
	sending, address, body := t.readSending(x, u, c.Doc)
	c.sending, c.request = sending, t.parseRequest(x.Method, address, header, body)
	for _, cookie := range c.Cookies {
		t.Secrets = appendIfToken(t.Secrets, cookie.Value)
	}
	literal := c.Step(func(s Slot) (skill.Pair, bool) {
		return skill.Pair{Name: template.Literal(s.Name), Value: s.Literal(s.Value)}, true
	})
	c.Writes, c.Operation, c.Effect.Referer = effects.StepMayWrite(literal), literal.Operation(), header.Get("Referer")
	c.Vocabulary = sync.OnceValue(func() words.Set {
		// What a form's fields hold is no part of a page's text, unless the teacher gave just that as the answer.
		if len(extract.FieldsHolding(c.Doc, t.Answer)) > 0 {
			return words.NewSet(c.Doc.Readable() + " " + c.Doc.EncodedText() + " " + t.Answer)
		}
		return words.NewSet(c.Doc.Readable() + " " + c.Doc.EncodedText())
	})
	c.Controls = sync.OnceValue(func() map[string]*goquery.Selection { return controlsOf(c) })
	return c
}

// recentSecrets is how many of the latest secrets a new one is compared with. Most requests carry the same cookies as
// the request before, so repeats lie close together.
const recentSecrets = 200

func appendIfToken(secrets []string, value string) []string {
	if !slices.Contains(secrets[max(0, len(secrets)-recentSecrets):], value) && sensitive.HoldsToken(value) {
		return append(secrets, value)
	}
	return secrets
}

// firstParty returns a test for the task's own sites: those whose pages the tab showed or, if the recording has no
// page, the site that got the most requests.
func firstParty(exchanges []trace.Exchange) func(*url.URL) bool {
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
		// The page was open before recording began. The Origin or Referer of its requests says which site it was.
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
	// A real route may have one of these words too, as /analytics/report does, so a request with one is dropped only if
	// its response is nearly empty.
	noiseWords = words.NewSet("analytics telemetry beacon collect pixel rum heartbeat keepalive ping healthz")
)

const trivialBodyBytes = 64

func isNoise(x trace.Exchange, u *url.URL) bool {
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
