package capture

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
)

// A Cookie is one that the browser holds, or is given.
type Cookie = cookies.Cookie

// Holdings are what sites keep in the browser, with what shows whether its user has signed in to them.
type Holdings struct {
	// Cookies are by site. Those that one site set inside another's page, for that page alone, are left out.
	Cookies map[string][]Cookie
	// Local is the local storage of the origins that were shown, by origin and key. A removed item is empty.
	Local map[string]map[string]string
	// Shown says when each origin last came into the address bar.
	Shown map[string]time.Time
	// Passwords counts those that were typed or filled in.
	Passwords int
	Clicks    []trace.Click
	Exchanges []trace.Exchange
}

// held is the recorder's part of Holdings, and the local storage that waits for its origin.
type held struct {
	jar     []cookie
	jarRead time.Time
	shown   map[string]time.Time
	// read lists the origins whose local storage has been read whole.
	read    []string
	waiting map[string]*waitingItems
}

// waitingItems are put into local storage by a script, since DevTools can reach it only once a page is running.
type waitingItems struct {
	source string
	// scripts are by session.
	scripts map[string]proto.PageScriptIdentifier
}

func (h *held) noteJar(jar []cookie, at time.Time) {
	if at.After(h.jarRead) {
		h.jar, h.jarRead = jar, at
	}
}

func (h *held) noteRead(origin string) {
	if !slices.Contains(h.read, origin) {
		h.read = append(h.read, origin)
	}
}

// Holdings is safe for concurrent use. Once the browser has ended, it returns what was last seen.
func (s *Session) Holdings() Holdings {
	r := s.recorder
	r.readCookies()
	r.mu.Lock()
	defer r.mu.Unlock()
	h := Holdings{
		Cookies: map[string][]Cookie{}, Local: map[string]map[string]string{}, Shown: maps.Clone(r.storage.held.shown),
		Clicks: slices.Clone(r.seen.clicks), Exchanges: r.traffic.exchanges(),
	}
	for _, c := range r.storage.held.jar {
		if site, err := skill.SiteOf(c.slot().origin); err == nil && !c.isForAnotherSitesPage() {
			h.Cookies[site] = append(h.Cookies[site], c.exported())
		}
	}
	for _, origin := range r.storage.held.read {
		h.Local[origin] = map[string]string{}
	}
	for where, seen := range r.storage.slots {
		if items := h.Local[where.origin]; items != nil && where.area == "local" {
			items[where.key] = seen.value
		}
	}
	for _, typed := range r.seen.allTyped {
		if typed.Password {
			h.Passwords++
		}
	}
	return h
}

// ShownOrigins returns the origins that have been in the address bar. It is safe for concurrent use.
func (s *Session) ShownOrigins() (origins []string) {
	s.recorder.locked(func() { origins = slices.Collect(maps.Keys(s.recorder.storage.held.shown)) })
	return origins
}

func (c cookie) isForAnotherSitesPage() bool {
	key := c.PartitionKey
	return key != nil && (key.HasCrossSiteAncestor || !cookies.IsOwnPartition(c.Domain, key.TopLevelSite))
}

func (c cookie) exported() Cookie {
	exported := Cookie{
		Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HTTPOnly,
		SameSite: c.SameSite, Partitioned: c.PartitionKey != nil,
	}
	if !c.Session {
		exported.Expires = time.Unix(int64(c.Expires), 0).UTC()
	}
	return exported
}

// SetCookies gives the browser cookies of a site, each for its own domain and path. An expired one is removed.
// It is safe for concurrent use.
func (s *Session) SetCookies(site string, given []Cookie) {
	for _, c := range given {
		scheme, host := "http://", c.Host()
		if c.Secure {
			scheme = "https://"
		}
		set := proto.NetworkCookieParam{
			Name: c.Name, Value: c.Value, URL: scheme + host, Domain: c.HTTP().Domain, Path: c.Path,
			Secure: c.Secure, HTTPOnly: c.HTTPOnly, SameSite: proto.NetworkCookieSameSite(c.SameSite),
		}
		// The browser remembers the port, which says whose cookie it is when several sites share a host.
		if port, err := strconv.Atoi((&url.URL{Host: site}).Port()); err == nil {
			set.URL, set.SourcePort = scheme+site, &port
		}
		if !c.Expires.IsZero() {
			set.Expires = proto.TimeSinceEpoch(max(1, c.Expires.Unix()))
		}
		partitions := []*proto.NetworkCookiePartitionKey{nil}
		if c.Partitioned {
			// A partition names a scheme, and a secure cookie on loopback may have come from a page of either.
			partitions = []*proto.NetworkCookiePartitionKey{{TopLevelSite: "https://" + host}, {TopLevelSite: "http://" + host}}
		}
		for _, set.PartitionKey = range partitions {
			// The browser refuses a cookie that no site could have set, and the others are still of use.
			_ = s.recorder.call("", proto.StorageSetCookies{Cookies: []*proto.NetworkCookieParam{&set}}, nil)
		}
	}
}

const setLocalItems = `(savedFor, items) => {
	if (window !== top || origin !== savedFor) return;
	for (const [key, value] of Object.entries(items)) value ? localStorage.setItem(key, value) : localStorage.removeItem(key);
}`

// SetLocalStorage has the next page of an origin start with these items. An empty one is removed.
// It does nothing for an origin that has been shown, whose own values are newer.
func (s *Session) SetLocalStorage(origin string, items map[string]string) {
	arguments, _ := json.Marshal(struct {
		Origin string
		Items  map[string]string
	}{origin, items}) // Strings always encode.
	quoted, _ := json.Marshal(string(arguments))
	// JSON.parse keeps a key called __proto__, which an object literal would not.
	source := "(" + setLocalItems + ")(...Object.values(JSON.parse(" + string(quoted) + ")))"
	r := s.recorder
	var pages []attachment
	r.locked(func() {
		h := &r.storage.held
		if _, shown := h.shown[origin]; shown || len(items) == 0 || h.waiting[origin] != nil {
			return
		}
		if h.waiting == nil {
			h.waiting = map[string]*waitingItems{}
		}
		h.waiting[origin] = &waitingItems{source: source, scripts: map[string]proto.PageScriptIdentifier{}}
		pages = slices.Clone(r.pages)
	})
	for _, page := range pages {
		r.giveLocalStorage(page.SessionID)
	}
}

// giveLocalStorage installs in a page the scripts of the origins that have not been shown yet.
func (r *recorder) giveLocalStorage(session string) {
	lacking := map[string]*waitingItems{}
	r.locked(func() {
		for origin, items := range r.storage.held.waiting {
			if _, installed := items.scripts[session]; !installed {
				lacking[origin], items.scripts[session] = items, ""
			}
		}
	})
	for origin, items := range lacking {
		var added proto.PageAddScriptToEvaluateOnNewDocumentResult
		script := proto.PageAddScriptToEvaluateOnNewDocument{Source: items.source, WorldName: world}
		if r.call(session, script, &added) != nil {
			continue // The page has gone.
		}
		r.locked(func() {
			if items.scripts[session] = added.Identifier; r.storage.held.waiting[origin] == nil {
				go r.send(session, proto.PageRemoveScriptToEvaluateOnNewDocument(added))
			}
		})
	}
}

// noteShown also removes the origin's script, which has now run. Left in place, it would undo a sign-out.
// The caller holds mu.
func (r *recorder) noteShown(origin string, at time.Time) {
	h := &r.storage.held
	if h.shown == nil {
		h.shown = map[string]time.Time{}
	}
	h.shown[origin] = at
	if items := h.waiting[origin]; items != nil {
		delete(h.waiting, origin)
		for session, script := range items.scripts {
			go r.send(session, proto.PageRemoveScriptToEvaluateOnNewDocument{Identifier: script})
		}
	}
}
