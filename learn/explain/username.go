package explain

import (
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

var (
	ownWords         = lexicon.Named("tasks/own")
	destinationWords = lexicon.Named("tasks/destination")
	davMethods       = words.NewSet("propfind proppatch report mkcol mkcalendar")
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
	// The form came with the name filled in, so the next one comes with whichever belongs there: the caller's or the owner's.
	if old, found := in.TextBefore(s); found && slices.Equal(old.Values, s.Values) && !in.Outcome.SignsIn(s.Series[0]) {
		kept := Need{Kind: NeedsBinding, Sample: s, Producer: old.Page, From: old.From}
		return kept.explained("it equals the teacher's name, and the form had it filled in"), true
	}
	if in.mayBeDestination(s) {
		asked := Need{Kind: NeedsInput, Sample: s, Input: skill.Input{Required: true}}
		return asked.explained("it equals the teacher's name, and nothing shows whether it names the caller or where the write goes").
				withoutSource(),
			true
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
	case strings.Contains(decode.AsPhrase(taught.Intent), decode.AsPhrase(s.Value)), wasPickedFromMenu(s):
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

// mayBeDestination reports whether a write's intent says "my" of one thing and then sends it to another, as in
// "Pin my note to the team board". The name may then be that other thing's, or the caller's after all.
func (in Situation) mayBeDestination(s decode.Sample) bool {
	c := s.Series[0]
	taught := c.Example.Teaching
	isWrite := c.Writes || taught.AsksToWrite() != 0
	isNamed := strings.Contains(decode.AsPhrase(taught.Intent), decode.AsPhrase(s.Value))
	if !isWrite || isNamed || s.Varies() || s.Place == decode.InHeader || in.Outcome.SignsIn(c) || davMethods.In(c.Method) {
		return false
	}
	intent := lexicon.Prose(taught.Intent)
	own := ownWords.Find(intent)
	isCalledUser := accountNames.In(s.Name) && s.Place != decode.InPath
	return len(own) > 0 && !isCalledUser && destinationWords.Has(intent[own[len(own)-1].End:])
}

// wasPickedFromMenu reports whether the form offered the name among others, and had not selected it by itself.
func wasPickedFromMenu(s decode.Sample) bool {
	t := s.Series[0].Example
	form := locate.FormPage(t, s.Series[0])
	if form == nil || !locate.IsFieldName(t, s.Name) || ownWords.Has(lexicon.Prose(t.Teaching.Intent)) {
		return false
	}
	for _, option := range form.Doc.HTML().Find(locate.ByName(s.Name) + " option, [type=radio]" + locate.ByName(s.Name)).EachIter() {
		if option.AttrOr("value", option.Text()) == s.Value {
			return !option.Is("[selected], [checked]") && !selfWords.Has(lexicon.Prose(t.Teaching.Intent))
		}
	}
	return false
}

// selfWords are how an intent makes the caller the one who gets something, as in "Assign a ticket to me".
var selfWords = lexicon.Named("tasks/self")
