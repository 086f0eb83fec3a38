package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/wayfare-market/wayfare/replay"
)

const (
	// RFC 9309 asks for at least 500 KiB and five redirects, and for a copy no older than a day.
	maxRobotsBytes     = 500 << 10
	maxRobotsRedirects = 5
	robotsLifetime     = time.Hour

	maxCachedOrigins = 10_000
	maxCachedBytes   = 16 << 20
)

// Robots remembers the rules of the origins last asked. It is safe for concurrent use.
type Robots struct {
	mu      sync.Mutex
	origins *simplelru.LRU[string, cachedRules]
	bytes   int
}

type cachedRules struct {
	rules   rules
	fetched time.Time
	delay   time.Duration
}

// NewRobots returns an empty cache.
func NewRobots() *Robots {
	r := &Robots{}
	onEvict := func(_ string, c cachedRules) { r.bytes -= c.rules.size() }
	r.origins, _ = simplelru.NewLRU(maxCachedOrigins, onEvict) // It fails only for a size below one.
	return r
}

func (r *Robots) get(origin string, now time.Time) (rules, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	cached, ok := r.origins.Get(origin)
	return cached.rules, ok && now.Sub(cached.fetched) < robotsLifetime
}

// CrawlDelay is the time that an origin asks crawlers to leave between requests. It is zero until its rules are read.
func (r *Robots) CrawlDelay(origin string) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	cached, _ := r.origins.Peek(origin)
	return cached.delay
}

func (r *Robots) put(origin string, cached cachedRules) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.origins.Remove(origin)
	r.origins.Add(origin, cached)
	for r.bytes += cached.rules.size(); r.bytes > maxCachedBytes; {
		r.origins.RemoveOldest()
	}
}

func (t *transport) obeyRobots(request *http.Request) error {
	if t.Robots == nil {
		return nil
	}
	now := time.Now()
	if t.Now != nil {
		now = t.Now()
	}
	origin := request.URL.Scheme + "://" + request.URL.Host
	found, ok := t.Robots.get(origin, now)
	if !ok {
		before := t.clock.elapsed()
		text, err := t.fetchRobots(request, origin)
		t.readingRobots += t.clock.elapsed() - before
		if err != nil {
			return err
		}
		product, _, _ := strings.Cut(cmp.Or(t.Runner.UserAgent, replay.DefaultUserAgent), "/")
		found = parseRules(text, product)
		t.Robots.put(origin, cachedRules{rules: found, fetched: now, delay: parseCrawlDelay(text, product)})
	}
	if !found.allow(request.URL) {
		return &refusal{Inconclusive, CodeRobots, fmt.Sprintf("the robots.txt of %.100s forbids a request of the skill", origin)}
	}
	return nil
}

// Allows passes if robots.txt lets this prober ask for address. It sends nothing else.
func (p *Prober) Allows(ctx context.Context, address string) Verdict {
	limit := cmp.Or(p.Runner.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, 3*limit)
	defer cancel()
	t := &transport{Prober: p, clock: startClock(limit, cancel)}
	defer t.clock.stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err == nil {
		request.Header.Set("User-Agent", cmp.Or(p.Runner.UserAgent, replay.DefaultUserAgent))
		err = t.obeyRobots(request)
	}
	if r, refused := errors.AsType[*refusal](err); refused {
		return r.verdict()
	}
	if err != nil {
		return Verdict{Status: Failed, Code: replay.CodeUnreachable, Reason: "the site's robots.txt could not be fetched"}
	}
	return Verdict{Status: Passed}
}

// fetchRobots returns no text if the origin has no such file. If the file
// cannot be reached nothing may be sent, and that is the site's failure.
func (t *transport) fetchRobots(asked *http.Request, origin string) (string, error) {
	address := origin + "/robots.txt"
	for range maxRobotsRedirects + 1 {
		request, err := http.NewRequestWithContext(asked.Context(), http.MethodGet, address, nil)
		if err != nil {
			return "", err
		}
		request.Header.Set("User-Agent", asked.UserAgent())
		response, err := t.send(request)
		if err != nil {
			return "", err
		}
		body, err := io.ReadAll(io.LimitReader(response.Body, maxRobotsBytes))
		_ = response.Body.Close()
		reason := fmt.Sprintf("%.100s answered %d for its robots.txt, so nothing else was sent", origin, response.StatusCode)
		switch status := response.StatusCode; {
		case status/100 == 2:
			return string(body), err
		case status == http.StatusTooManyRequests:
			return "", &refusal{Inconclusive, replay.CodeRateLimited, reason}
		case status >= http.StatusInternalServerError && response.Header.Get("Cf-Mitigated") == "challenge":
			return "", &refusal{Inconclusive, replay.CodeChallenge, reason}
		case status >= http.StatusInternalServerError:
			return "", &refusal{Failed, replay.CodeServerError, reason}
		}
		target, _ := request.URL.Parse(response.Header.Get("Location")) // A malformed address leads to no file.
		if target == nil || response.StatusCode/100 != 3 || !strings.HasPrefix(target.Scheme, "http") {
			break
		}
		address = target.String()
	}
	return "", nil
}
