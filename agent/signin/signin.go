// Package signin describes what a browser holds for a site that its user has signed in to, and how a tab changes it.
//
// A value that the site removed is remembered as an empty one. That makes a sign-out last, even if the window's
// profile still has the old value. No state holds a challenge's clearance. The package does no I/O.
package signin

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/learn/trace"
)

// Local storage is also a page's cache. These limits leave that out, and are far above the size of any token.
const (
	maxItemBytes  = 64 << 10
	maxLocalBytes = 512 << 10
	// maxRemoved bounds the removals of each kind, since some sites name a new value for each visit.
	maxRemoved = 200
	maxWith    = 10
	// maxRequestBytes bounds the bodies of a sign-in's requests and responses, since every run reads the vault.
	maxRequestBytes = 1 << 20
)

// A State is one site's cookies and local storage.
type State struct {
	// Cookies are by slot.
	Cookies map[string]cookies.Cookie `json:"cookies,omitempty"`
	// Local is by origin, then by key.
	Local map[string]map[string]string `json:"local,omitempty"`
	// Uses say where the site's pages send the tokens in Local.
	Uses []Use `json:"uses,omitempty"`
	// With names the other sites that took part in signing in, such as a sign-on service.
	With []string `json:"with,omitempty"`
	// Requests made the latest sign-in, if that took the saved login and nothing else. A skill that is taught in a
	// later page learns its sign-in from them.
	Requests []trace.Exchange `json:"requests,omitempty"`
}

// Holding returns the state of a browser with these cookies and this local storage.
func Holding(held []cookies.Cookie, local map[string]map[string]string) State {
	s := State{Cookies: map[string]cookies.Cookie{}, Local: map[string]map[string]string{}}
	for _, c := range held {
		if !cookies.IsClearance(c.Name) {
			s.Cookies[c.Slot()] = c
		}
	}
	for origin, items := range local {
		s.Local[origin] = map[string]string{}
		for key, value := range items {
			if len(key)+len(value) <= maxItemBytes && !cookies.IsClearanceItem(key) {
				s.Local[origin][key] = value
			}
		}
	}
	return s
}

// AllCookies returns the cookies in a fixed order. Those that were removed have expired.
func (s State) AllCookies() (all []cookies.Cookie) {
	for _, slot := range slices.Sorted(maps.Keys(s.Cookies)) {
		all = append(all, s.Cookies[slot])
	}
	return all
}

// Lives reports whether the state has a cookie or a token that could still be sent.
func (s State) Lives(now time.Time) bool {
	isLive := func(c cookies.Cookie) bool { return !c.Expired(now) }
	return slices.ContainsFunc(s.AllCookies(), isLive) || len(s.Tokens()) > 0
}

// A Change is what one tab did to a site's state.
type Change struct {
	Site string
	// Before is what the tab had when it was last in step with the vault. After is what it has now, and its Local has
	// only the origins that the tab has shown.
	Before, After State
	// Deliberate says that the user signed in or out in this tab. Then its values replace those of other tabs.
	Deliberate bool
	// Signed says that the tab showed a sign of that itself, so the requests in After replace those of an earlier sign-in.
	Signed bool
	// SeemsSignedIn lets the change start a state, unless the vault's secrets have changed since Epoch.
	SeemsSignedIn bool
	Epoch         int
}

// Matters reports whether the tab has changed or learned anything.
func (c Change) Matters() bool {
	for origin, items := range c.After.Local {
		for key := range keysOfBoth(items, c.Before.Local[origin]) {
			_, wasKnown := c.Before.Local[origin][key]
			if !wasKnown || items[key] != c.Before.Local[origin][key] {
				return true
			}
		}
	}
	// A site that only moves an expiry on is followed to the hour, or each of its pages would rewrite the vault.
	same := func(a, b cookies.Cookie) bool {
		return a.Value == b.Value && a.Expires.Sub(b.Expires).Abs() < time.Hour
	}
	return !maps.EqualFunc(c.Before.Cookies, c.After.Cookies, same) ||
		!slices.Equal(c.Before.Uses, c.After.Uses) || !slices.Equal(c.Before.With, c.After.With)
}

// Apply merges a change into the state. If another tab has changed the same value meanwhile, that one stays unless the
// change is deliberate. So a tab that was left open as a guest does not undo a sign-in, nor an older one a sign-out.
func (s *State) Apply(c Change, now time.Time) {
	s.Cookies = orEmpty(s.Cookies)
	for slot := range keysOfBoth(c.Before.Cookies, c.After.Cookies) {
		kept, isKept := s.Cookies[slot]
		before, after := c.Before.Cookies[slot], c.After.Cookies[slot]
		if after.Value == "" {
			after = cmp.Or(before, after)
			after.Value, after.Expires = "", now.Add(-time.Minute)
		}
		if kept.Expired(now) && before.Value == "" {
			kept.Value = ""
		}
		if !isKept || c.replaces(kept.Value, before.Value, after.Value) {
			s.Cookies[slot] = after
		}
	}
	s.Local = orEmpty(s.Local)
	for origin, after := range c.After.Local {
		items, before := orEmpty(s.Local[origin]), c.Before.Local[origin]
		for key := range keysOfBoth(before, after) {
			if kept, isKept := items[key]; !isKept || c.replaces(kept, before[key], after[key]) {
				items[key] = after[key]
			}
		}
		s.Local[origin] = items
	}
	s.Uses = latest(s.Uses, c.After.Uses, maxUses)
	s.With = latest(s.With, c.After.With, maxWith)
	if c.Signed {
		s.Requests = c.After.Requests
	}
	s.trim(now)
}

func (c Change) replaces(kept, before, after string) bool {
	return kept == before || c.Deliberate && after != before
}

// trim drops the oldest removals, the largest items of local storage and long requests, to keep the state within its limits.
func (s *State) trim(now time.Time) {
	bodies := 0
	for _, e := range s.Requests {
		bodies += len(e.RequestBody) + len(e.ResponseBody)
	}
	if bodies > maxRequestBytes {
		s.Requests = nil
	}
	gone := slices.DeleteFunc(s.AllCookies(), func(c cookies.Cookie) bool { return !c.Expired(now) })
	slices.SortStableFunc(gone, func(a, b cookies.Cookie) int { return b.Expires.Compare(a.Expires) })
	for _, c := range gone[min(len(gone), maxRemoved):] {
		delete(s.Cookies, c.Slot())
	}
	for _, items := range s.Local {
		keys := slices.Sorted(maps.Keys(items))
		slices.SortStableFunc(keys, func(a, b string) int { return len(items[a]) - len(items[b]) })
		size := 0
		for i, key := range keys {
			if items[key] == "" && i >= maxRemoved {
				delete(items, key)
			} else if size += len(key) + len(items[key]); size > maxLocalBytes {
				delete(items, key)
			}
		}
	}
}

func keysOfBoth[V any](a, b map[string]V) map[string]V {
	both := orEmpty(maps.Clone(a))
	maps.Copy(both, b)
	return both
}

func orEmpty[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return m
}

// latest returns the older values that are not among the newer, then the newer, up to a limit.
func latest[T comparable](older, newer []T, limit int) []T {
	all := slices.DeleteFunc(slices.Clone(older), func(value T) bool { return slices.Contains(newer, value) })
	all = append(all, newer...)
	return all[max(0, len(all)-limit):]
}
