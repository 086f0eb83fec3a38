package signin

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

const (
	maxUses = 100
	// maxNesting is deeper than any library keeps its token, even as JSON in a string.
	maxNesting = 6
)

// A Place is where a text lies in local storage. Path leads to it if the item holds JSON.
type Place struct {
	Origin string `json:"origin"`
	Key    string `json:"key"`
	Path   string `json:"path,omitempty"`
}

// A Use records that a page sent a token of its local storage to an origin. A run sends it to no other.
type Use struct {
	From Place  `json:"from"`
	To   string `json:"to"`
	// Header is in lower case. It is empty for a token in the address or the body.
	Header string `json:"header,omitempty"`
}

// candidates returns the texts in local storage that could be tokens.
func (s State) candidates() map[Place]string {
	found := map[Place]string{}
	var add func(at Place, raw []byte, depth int)
	add = func(at Place, raw []byte, depth int) {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		var text string
		within := func(name string) Place { return Place{at.Origin, at.Key, at.Path + "/" + name} }
		switch {
		case depth > maxNesting:
		case json.Unmarshal(raw, &object) == nil:
			for name, member := range object {
				add(within(name), member, depth+1)
			}
		case json.Unmarshal(raw, &list) == nil:
			for i, member := range list {
				add(within(strconv.Itoa(i)), member, depth+1)
			}
		case json.Unmarshal(raw, &text) == nil:
			add(at, []byte(text), depth+1)
		default:
			if text = withoutScheme(string(raw)); len(text) >= minTokenBytes && !strings.ContainsAny(text, " \n") {
				found[at] = text
			}
		}
	}
	for origin, items := range s.Local {
		for key, value := range items {
			add(Place{Origin: origin, Key: key}, []byte(value), 0)
		}
	}
	return found
}

const minTokenBytes = 8

// withoutScheme removes a word such as Bearer from the start of a token.
func withoutScheme(value string) string {
	scheme, token, found := strings.Cut(value, " ")
	if found && slices.Contains([]string{"bearer", "token", "basic", "jwt"}, strings.ToLower(scheme)) {
		return token
	}
	return value
}

// UsesIn finds where these requests carried the state's tokens.
func (s State) UsesIn(exchanges []trace.Exchange) (uses []Use) {
	candidates := s.candidates()
	places := slices.SortedFunc(maps.Keys(candidates), func(a, b Place) int {
		return strings.Compare(a.Origin+" "+a.Key+a.Path, b.Origin+" "+b.Key+b.Path)
	})
	byValue := map[string][]Place{}
	for _, at := range places {
		byValue[candidates[at]] = append(byValue[candidates[at]], at)
	}
	named := slices.DeleteFunc(places, func(at Place) bool { return !at.isNamedSecret() })
	note := func(use Use) {
		if !slices.Contains(uses, use) && len(uses) < maxUses {
			uses = append(uses, use)
		}
	}
	for _, e := range exchanges {
		to, _ := skill.OriginOf(e.URL)
		for _, name := range slices.Sorted(maps.Keys(e.RequestHeader)) {
			for _, at := range byValue[withoutScheme(e.RequestHeader.Get(name))] {
				note(Use{From: at, To: to, Header: strings.ToLower(name)})
			}
		}
		for _, at := range named {
			if strings.Contains(e.URL, candidates[at]) || strings.Contains(string(e.RequestBody), candidates[at]) {
				note(Use{From: at, To: to})
			}
		}
	}
	return uses
}

// isNamedSecret goes by the innermost name, since an item called auth may also hold the user's id.
func (p Place) isNamedSecret() bool {
	if p.Path == "" {
		return sensitive.IsSecretName(p.Key)
	}
	return sensitive.IsSecretName(p.Path[strings.LastIndexByte(p.Path, '/')+1:])
}

// Token returns the present value of the token that pages sent to an origin, in a header if one is named. key, if not
// empty, names its item of local storage. known is true, and the value empty, for a token that a sign-out has removed.
func (s State) Token(to, header, key string) (value string, known bool) {
	candidates := s.candidates()
	for _, use := range slices.Backward(s.Uses) {
		if use.To == to && strings.EqualFold(use.Header, header) && (key == "" || key == use.From.Key) {
			if known = true; candidates[use.From] != "" {
				return candidates[use.From], true
			}
		}
	}
	// No page has been seen to send it yet, but an item that is one token may go to its own origin.
	if _, held := s.Local[to][key]; held && !known {
		value = candidates[Place{Origin: to, Key: key}]
		return value, value != "" || s.Local[to][key] == ""
	}
	return "", known
}

// Tokens returns the texts of local storage that are named like credentials, or were sent as such.
func (s State) Tokens() (tokens []string) {
	for at, value := range s.candidates() {
		sentAsSecret := slices.ContainsFunc(s.Uses, func(use Use) bool {
			return use.From == at && (use.Header == "authorization" || sensitive.IsSecretName(use.Header))
		})
		if sentAsSecret || at.isNamedSecret() && cookies.LooksRandom(value) {
			tokens = append(tokens, value)
		}
	}
	return tokens
}

// Secrets returns what must be masked.
func (s State) Secrets() []string { return append(s.Tokens(), cookies.RandomValues(s.AllCookies())...) }
