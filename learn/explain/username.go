package explain

import (
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

var (
	ownWords   = lexicon.Named("tasks/own")
	davMethods = words.NewSet("propfind proppatch report mkcol mkcalendar")
)

// asUsername explains a value that equals the name that signed in. The teacher may be the owner of the thing as well
// as the caller, so the value follows the login only on evidence. Otherwise it stays as it was recorded.
func asUsername(in Situation, s decode.Sample) (Explanation, bool) {
	isUsername := s.Every(func(c *decode.Call, value string) bool {
		return value != "" && slices.Contains(c.Example.Usernames, value)
	})
	// A user called admin does not make /admin a variable, unless the segment before it says so.
	isRouteWord := s.Place == decode.InPath && decode.CommonAccounts[s.Value] && !sensitive.IsPersonalName(strings.TrimSuffix(s.Name, "s"))
	if !isUsername || isRouteWord {
		return Explanation{}, false
	}
	if evidence := in.showsCaller(s); evidence != "" {
		return because("it is the name that signed in, and "+evidence, s.Ref(template.Vault, "username")), true
	}
	found := because("it equals the teacher's name, but may name the thing's owner, so it stays as recorded", s.Text(s.Value))
	found.LocalValues = []string{s.Value}
	return found, true
}

// showsCaller returns the evidence that the name stands for whoever is signed in, if there is any.
func (in Situation) showsCaller(s decode.Sample) string {
	c := s.Series[0]
	taught := c.Example.Teaching
	isWrite := c.Writes || taught.AsksToWrite() != 0
	isDAV := slices.ContainsFunc(c.Example.Calls, func(c *decode.Call) bool { return davMethods.In(c.Method) })
	switch {
	case s.Varies():
		return "it changed with the login"
	case in.Outcome.SignsIn(c) || s.Place == decode.InHeader:
		return "it is sent to identify the session"
	case strings.Contains(decode.AsPhrase(taught.Intent), decode.AsPhrase(s.Value)):
		return ""
	case ownWords.Has(lexicon.Prose(taught.Intent)):
		return "the intent asks for the caller's own"
	case isDAV && s.Place == decode.InPath:
		return "WebDAV keeps each account's things under its name"
	case accountNames.In(s.Name) && (!isWrite || s.Place != decode.InPath):
		return "the request calls it the user"
	case in.Surveying && c.Method == http.MethodGet:
		return "no task says whose things are meant"
	}
	return ""
}
