package explain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

var accountNames = lexicon.Named("tasks/account")

// asAccountID explains a small number that a page or its script names as the account's own, as in currentUser: 7.
// It is the same in all of one teacher's recordings, and as a constant it would show everybody the teacher's things.
func asAccountID(in Situation, s decode.Sample) (Explanation, bool) {
	isNumber := s.Value != "" && strings.Trim(s.Value, "0123456789") == ""
	isForAccount := accountNames.In(s.Name)
	mayBeOwner := isForAccount || ownWords.Has(lexicon.Prose(s.Series[0].Example.Teaching.Intent)) && s.Place != decode.InHeader
	if in.Surveying || !isNumber || !mayBeOwner || decode.OptionName().MatchString(s.Name) {
		return Explanation{}, false
	}
	if !isForAccount && s.Place != decode.InPath && !decode.IDNames.In(s.Name) && !strings.Contains(strings.ToLower(s.Name), "owner") {
		return Explanation{}, false
	}
	gives := func(c *decode.Call) bool {
		wasSent := slices.ContainsFunc(c.Slots, func(o decode.Slot) bool { return o.Name == s.Name && o.Value == s.Value })
		return c.Doc != s.Series[0].Doc && !wasSent && locate.Mentions(c, s.Value)
	}
	for producer := range in.producers(s, gives) {
		if from, ok := in.firstThatGives(s, producer, accountSelectors(producer[0], s.Value)); ok {
			id := Need{Kind: NeedsBinding, Sample: s, Producer: producer, From: from}
			return id.explained("an earlier response gave it as the id of the account"), true
		}
	}
	return Explanation{}, false
}

// accountSelectors proposes the places where a number has an account's name, as in user_id = 7, "me": {"id": 7}
// or <meta name="user" content="7">.
func accountSelectors(c *decode.Call, number string) (proposed []skill.Selector) {
	const name, assigned = `[A-Za-z_][\w-]{0,40}`, `["']?\s{0,4}[:=]\s{0,4}`
	for _, lead := range []string{
		name + assigned,
		name + assigned + `\{\s{0,20}["']?id` + assigned,
		name + `["'] (?:content|value)=`,
	} {
		named := regexp.MustCompile(`(` + lead + `["']?)` + number + `\b`)
		for _, m := range named.FindAllStringSubmatch(c.Doc.Text(), locate.MaxSelectors) {
			if accountNames.In(m[1]) && !c.Example.IsSensitive(m[1]) {
				proposed = append(proposed, skill.Selector{In: skill.Text, Pattern: regexp.QuoteMeta(m[1]) + `(\d+)`})
			}
		}
	}
	return proposed
}
