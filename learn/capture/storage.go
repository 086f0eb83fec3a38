package capture

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/learn/trace"
)

// cookieInterval spaces the reads of the cookie jar, as no event tells when a script changes it.
const cookieInterval = 250 * time.Millisecond

// storage turns repeated readings of cookies and web storage into changes. A value
// that was there before the session counts as a change when it is first seen.
type storage struct {
	slots   map[slot]sighting
	changes []trace.StorageChange
	// httpOnly names the cookies that scripts cannot read.
	httpOnly map[string]bool
	held     held
}

// A slot is where one value lives. Only cookies have a scope: their domain and path.
type slot struct{ origin, area, key, scope string }

type sighting struct {
	value string
	at    time.Time
}

type cookie struct {
	Name, Value, Domain, Path string
	SourceScheme              string
	SourcePort                int
	HTTPOnly, Secure, Session bool
	SameSite                  string
	Expires                   float64
	PartitionKey              *proto.NetworkCookiePartitionKey
}

type storageEvent struct {
	StorageID     proto.DOMStorageStorageID
	Key, NewValue string
}

func newStorage() storage { return storage{slots: map[slot]sighting{}, httpOnly: map[string]bool{}} }

func (s *storage) sorted() []trace.StorageChange {
	return slices.SortedStableFunc(slices.Values(s.changes), func(a, b trace.StorageChange) int { return a.At.Compare(b.At) })
}

// note records a slot's value at a time, unless a later one is known.
func (r *recorder) note(where slot, value string, at time.Time) {
	last, known := r.storage.slots[where]
	if at.Before(last.at) || !known && value == "" {
		return
	}
	if value != last.value {
		if !r.room.reserve(len(where.key) + len(value)) {
			return
		}
		r.storage.changes = append(r.storage.changes,
			trace.StorageChange{At: at, Origin: where.origin, Area: where.area, Key: where.key, Value: value})
	}
	r.storage.slots[where] = sighting{value: value, at: at}
}

func (r *recorder) handleStorage(event *cdp.Event) {
	switch event.Method {
	case "DOMStorage.domStorageItemAdded", "DOMStorage.domStorageItemUpdated", "DOMStorage.domStorageItemRemoved":
		on(event, func(_ string, e storageEvent) { r.note(webSlot(e.StorageID, e.Key), e.NewValue, time.Now()) })
	case "DOMStorage.domStorageItemsCleared":
		on(event, r.storageCleared)
	case "Page.frameNavigated":
		on(event, r.readLocalStorage)
	}
}

func webSlot(id proto.DOMStorageStorageID, key string) slot {
	if id.IsLocalStorage {
		return slot{origin: id.SecurityOrigin, area: "local", key: key}
	}
	return slot{origin: id.SecurityOrigin, area: "session", key: key}
}

func (r *recorder) storageCleared(_ string, e storageEvent) {
	for where := range r.storage.slots {
		if where == webSlot(e.StorageID, where.key) {
			r.note(where, "", time.Now())
		}
	}
}

// readLocalStorage finds what an earlier session left in the profile, such as a login's token.
func (r *recorder) readLocalStorage(session string, e struct {
	Frame struct{ SecurityOrigin, ParentID string }
}) {
	id, at := proto.DOMStorageStorageID{SecurityOrigin: e.Frame.SecurityOrigin, IsLocalStorage: true}, time.Now()
	if !strings.HasPrefix(id.SecurityOrigin, "http") {
		return
	}
	if e.Frame.ParentID == "" {
		r.noteShown(id.SecurityOrigin, at)
	}
	r.ask(func() {
		var reply struct{ Entries [][2]string }
		if r.call(session, proto.DOMStorageGetDOMStorageItems{StorageID: &id}, &reply) != nil {
			return
		}
		r.locked(func() {
			present := map[string]bool{}
			for _, entry := range reply.Entries {
				present[entry[0]] = true
				r.note(webSlot(id, entry[0]), entry[1], at)
			}
			if e.Frame.ParentID != "" {
				return
			}
			// A page that signs out may clear its storage and leave at once, and the event for that may never come.
			for where := range r.storage.slots {
				if where == webSlot(id, where.key) && !present[where.key] {
					r.note(where, "", at)
				}
			}
			r.storage.held.noteRead(id.SecurityOrigin)
		})
	})
}

func (c cookie) slot() slot {
	origin, defaultPort := url.URL{Scheme: "http", Host: strings.TrimPrefix(c.Domain, ".")}, 80
	if c.SourceScheme == "Secure" {
		origin.Scheme, defaultPort = "https", 443
	}
	if c.SourcePort > 0 && c.SourcePort != defaultPort {
		origin.Host += ":" + strconv.Itoa(c.SourcePort)
	}
	return slot{origin: origin.String(), area: "cookie", key: c.Name, scope: c.Domain + c.Path}
}

func (r *recorder) noteCookie(c cookie, at time.Time) {
	if c.HTTPOnly {
		r.storage.httpOnly[c.Name] = true
	}
	r.note(c.slot(), c.Value, at)
}

func (r *recorder) watchCookies() {
	for {
		select {
		case <-r.closed:
			return
		case <-time.After(cookieInterval):
			r.readCookies()
		}
	}
}

func (r *recorder) readCookies() {
	at := time.Now()
	var reply struct{ Cookies []cookie }
	if r.call("", proto.StorageGetCookies{}, &reply) != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.storage.held.noteJar(reply.Cookies, at)
	present := map[slot]bool{}
	for _, c := range reply.Cookies {
		present[c.slot()] = true
		r.noteCookie(c, at)
	}
	for where := range r.storage.slots {
		if where.area == "cookie" && !present[where] {
			r.note(where, "", at)
		}
	}
}
