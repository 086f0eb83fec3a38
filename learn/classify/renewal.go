package classify

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// A renewal is a call that prolonged a session.
type renewal struct {
	Call *decode.Call
	// Header carried the new token afterwards, and path is its place in the response. Both are empty if a cookie did.
	Header, Path, token string
}

var (
	renewWords   = words.NewSet("refresh renew")
	sessionWords = words.NewSet("token tokens auth oauth oauth2 session jwt")
)

// IsRefreshToken reports whether a slot sends a token that renews a session.
func IsRefreshToken(s decode.Slot) bool {
	return s.Place != decode.InPath && renewWords.In(s.Name) && decode.IsTelling(s.Value)
}

func asRenewal(c *decode.Call) *renewal {
	path := c.Doc.URL.Path + " " + c.Operation
	sendsToken := slices.ContainsFunc(c.Slots, IsRefreshToken)
	if c.Method != http.MethodPost || c.Opaque || (c.Example.Login != nil && c.Example.Login.Call == c) ||
		(!sendsToken && !renewWords.In(path)) {
		return nil
	}
	given := TokensIn(c)
	for _, later := range c.Example.Calls[c.Index+1:] {
		for _, s := range later.Slots {
			if token := decode.AuthScheme().ReplaceAllString(s.Value, ""); s.Place == decode.InHeader && given[token] != "" {
				return &renewal{Call: c, Header: s.Name, Path: given[token], token: token}
			}
		}
	}
	if len(c.Sets) > 0 && (sendsToken || sessionWords.In(path)) {
		return &renewal{Call: c}
	}
	return nil
}

// TokensIn returns the pointer to each long string of a JSON response, by its value.
func TokensIn(c *decode.Call) map[string]string {
	found := map[string]string{}
	root, _ := c.Doc.Data(skill.JSON)
	extract.Walk(root, "", func(path string, node any) {
		if text, ok := node.(string); ok && decode.IsTelling(text) && !strings.Contains(path, "/*") && c.Example.IsShape(path) {
			found[text] = cmp.Or(found[text], path)
		}
	})
	return found
}

// RefreshTokenPath returns the pointer to the refresh token in a call's response, if it gave one.
func RefreshTokenPath(c *decode.Call) string {
	paths := slices.Sorted(maps.Values(TokensIn(c)))
	if at := slices.IndexFunc(paths, func(path string) bool {
		return renewWords.In(decode.LastKey(path)) && !strings.Contains(strings.ToLower(path), "expir")
	}); at >= 0 {
		return paths[at]
	}
	return ""
}

// findRenewals takes the renewals out of the calls, and puts the session's first token wherever a later one was sent.
// With no login to go by, a renewal is the sign-in.
func (all Accesses) findRenewals(examples []*decode.Example) {
	found := map[*decode.Example][]*renewal{}
	for _, t := range examples {
		for _, c := range t.Calls {
			if r := asRenewal(c); r != nil {
				found[t] = append(found[t], r)
			}
		}
	}
	for t, renewals := range found {
		first := renewals[0]
		all[t].Renewal = first
		calls := slices.DeleteFunc(t.Calls, func(c *decode.Call) bool {
			return slices.ContainsFunc(renewals, func(r *renewal) bool { return r.Call == c })
		})
		first.Call.Index = 0
		if t.Login == nil && len(found) == len(examples) {
			calls, t.Login = slices.Insert(calls, 0, first.Call), &decode.SignIn{Call: first.Call}
		}
		t.SetCalls(calls)
		if t.Login != nil && first.Header != "" {
			sendOneToken(t, first)
		}
	}
}

func sendOneToken(t *decode.Example, r *renewal) {
	given, original := TokensIn(t.Login.Call), ""
	for token, path := range given {
		if path == r.Path {
			original = token
		}
	}
	var sent []*decode.Slot
	for _, c := range t.Calls[t.Login.Call.Index+1:] {
		for i, s := range c.Slots {
			if s.Place == decode.InHeader && s.Name == r.Header && !strings.HasPrefix(s.Value, "Basic ") {
				if token := decode.AuthScheme().ReplaceAllString(s.Value, ""); given[token] != "" {
					original = token
				}
				sent = append(sent, &c.Slots[i])
			}
		}
	}
	for _, s := range sent {
		if original != "" {
			s.Value = decode.AuthScheme().FindString(s.Value) + original
		}
	}
}
