package explore

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/wayfare-market/wayfare/agent/guard"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
	"github.com/wayfare-market/wayfare/verify"
)

const (
	maxBodyBytes   = 4 << 20
	requestTimeout = 30 * time.Second
)

var errStopped = skip(CodeStopped, "exploring stopped before it was tried")

// A gate is the one way to the site, for pages, proofs and the browser. It is safe for concurrent use.
type gate struct {
	origin string
	// prefix is the path that pages are under, without a final slash.
	prefix    string
	transport http.RoundTripper
	prober    *verify.Prober
	pace      func(context.Context) error
	delay     *rate.Limiter

	mu           sync.Mutex
	budget, sent int
	stop         Stop
}

var pageExtensions = words.NewSet("php html htm asp aspx jsp cgi pl do cfm")

func newGate(start *url.URL, budget int, pace func(context.Context) error) *gate {
	prefix := start.Path
	if pageExtensions[strings.TrimPrefix(path.Ext(prefix), ".")] {
		prefix = path.Dir(prefix)
	}
	// The user named this origin, so it may be a private one.
	transport := guard.For("", originOf(start))
	return &gate{
		origin: originOf(start), prefix: strings.TrimSuffix(prefix, "/"), transport: transport, budget: budget, pace: pace,
		prober: &verify.Prober{Runner: replay.Runner{Transport: transport}, Robots: verify.NewRobots()},
		delay:  rate.NewLimiter(rate.Inf, 1),
	}
}

func originOf(address *url.URL) string {
	origin, _ := skill.OriginOf(address.String()) // An address with no origin is on none that is explored.
	return origin
}

// holds reports whether a page is on the origin and under the prefix.
func (g *gate) holds(address *url.URL) bool {
	return originOf(address) == g.origin && address.User == nil && strings.HasPrefix(path.Clean("/"+address.Path)+"/", g.prefix+"/")
}

// check says why an address may not be asked for. Data that a page's script calls for may be outside the prefix.
func (g *gate) check(ctx context.Context, address *url.URL, isPage bool) error {
	if originOf(address) != g.origin || isPage && !g.holds(address) {
		return skip(CodeOutside, "it leads to %.200s, which is outside %s%s/", address.Redacted(), g.origin, g.prefix)
	}
	if addressMayWrite(address) {
		return skip(CodeMayWrite, "its address may change something")
	}
	return g.checkRobots(ctx, address)
}

func (g *gate) checkRobots(ctx context.Context, address *url.URL) error {
	if g.stoppedBy(ctx) != "" {
		return errStopped
	}
	switch v := g.prober.Allows(ctx, g.origin+address.RequestURI()); {
	case v.Status == verify.Passed:
		return nil
	case v.Code == verify.CodeRobots:
		return skip(CodeRobots, "robots.txt forbids it")
	case v.Code == replay.CodeRateLimited || v.Code == replay.CodeChallenge:
		g.halt(Stop(v.Code))
		return errStopped
	default:
		return skip(CodeUnreadable, "%s", v.Reason)
	}
}

func addressMayWrite(address *url.URL) bool {
	step := skill.Step{Method: http.MethodGet, Path: template.Literal(address.EscapedPath())}
	for _, p := range paramsOf(address) {
		step.Query = append(step.Query, skill.Pair{Name: p.name, Value: template.Literal(p.value)})
	}
	if effects.StepMayWrite(step) {
		return true
	}
	// In /add-friend/mara the last word is what is acted on, though it reads like the name of a page.
	folder := path.Dir(strings.TrimSuffix(address.EscapedPath(), "/"))
	step.Path = template.Literal(folder) + "/${input.record}"
	return len(words.Of(path.Base(folder))) > 1 && effects.StepMayWrite(step)
}

// admit takes a request from the budget, and waits for its turn.
func (g *gate) admit(ctx context.Context, method string, address *url.URL, isPage bool) error {
	if method != http.MethodGet {
		return skip(CodeMayWrite, "it needs a %.10s request, which may change something", method)
	}
	if err := g.check(ctx, address, isPage); err != nil {
		return err
	}
	if !g.spend() {
		return errStopped
	}
	if delay := g.prober.Robots.CrawlDelay(g.origin); delay > 0 {
		g.delay.SetLimit(rate.Every(delay))
	}
	if err := g.pace(ctx); err != nil {
		return err
	}
	return g.delay.Wait(ctx)
}

func (g *gate) spend() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.stop == "" && g.sent >= g.budget {
		g.stop = StoppedByBudget
	}
	if g.stop == "" {
		g.sent++
	}
	return g.stop == ""
}

func (g *gate) used() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.sent
}

func (g *gate) halt(why Stop) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stop = why
}

func (g *gate) stoppedBy(ctx context.Context) Stop {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.stop == "" && ctx.Err() != nil {
		return StoppedByCaller
	}
	return g.stop
}

// heed stops exploring if a response turns the caller away.
func (g *gate) heed(doc *extract.Doc) {
	isBusy := doc.Status == http.StatusServiceUnavailable && doc.Header.Get("Retry-After") != ""
	// A contact form may have a captcha, but unlike a challenge it also has the site's links.
	const fewLinks = 3
	isOrdinary := doc.Status == http.StatusOK && doc.Format() == skill.HTML && doc.HTML().Find("a[href]").Length() > fewLinks
	switch {
	case !isOrdinary && replay.IsChallenge(doc):
		g.halt(StoppedByChallenge)
	case doc.Status == http.StatusTooManyRequests || isBusy:
		g.halt(StoppedByRateLimit)
	}
}

// A passage carries requests through the gate.
type passage struct {
	*gate
	// forData lets requests leave the prefix, as a skill's may if it was learned from a page's scripts.
	forData bool
	// saw, if set, is given each exchange.
	saw func(*http.Request, *extract.Doc)
}

// RoundTrip implements http.RoundTripper.
func (p passage) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := p.admit(request.Context(), request.Method, request.URL, !p.forData); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(request.Context(), requestTimeout)
	defer cancel()
	// Without the header, the transport asks for compression itself and undoes it, so the body can be read here.
	plain := request.Clone(ctx)
	plain.Header.Del("Accept-Encoding")
	response, err := p.transport.RoundTrip(plain)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes+1))
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	if len(body) > maxBodyBytes {
		return nil, skip(CodeUnreadable, "it is larger than %d MiB", maxBodyBytes>>20)
	}
	doc := extract.NewDoc(request.URL, response.StatusCode, response.Header, slices.Clone(body))
	if p.heed(doc); p.saw != nil {
		p.saw(request, doc)
	}
	response.Body, response.Request = io.NopCloser(bytes.NewReader(body)), request
	return response, nil
}
