package explain

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

func asNew(in Situation, s decode.Sample) (Explanation, bool) {
	before, name, after := asRandom(s)
	if name == "" || (in.Surveying && s.Place == decode.InPath) {
		return Explanation{}, false
	}
	// If an earlier response holds the value, the page did not make it up, even if no selector can find it there.
	if c := s.Series[0]; slices.ContainsFunc(
		c.Example.Calls[:c.Index],
		func(earlier *decode.Call) bool { return locate.Mentions(earlier, s.Value) },
	) {
		return Explanation{}, false
	}
	random := Need{Kind: NeedsRandom, Sample: s, Generator: name}
	return because("it looks random, and no earlier response gave it", s.Text(before)+random.ref()+s.Text(after), random), true
}

var (
	randomFraction = lazyregexp.New(`^0\.\d{8,}$`)
	randomColour   = lazyregexp.New(`^#[0-9a-f]{6}(ff)?$`)
	randomHex      = lazyregexp.New(`^[0-9a-f]{16,64}$`)
)

// asRandom names the generator for values that the page made up, and the text around it.
func asRandom(s decode.Sample) (before, name, after string) {
	matches := func(pattern *regexp.Regexp) bool {
		return s.Every(func(_ *decode.Call, value string) bool {
			return pattern.MatchString(value) && len(value) == len(s.Value)
		})
	}
	// In a read or a deletion, an id from nowhere is the caller's choice of a thing that exists.
	creates := s.Series[0].Writes && s.Series[0].Method != http.MethodDelete && s.Series[0].Method != http.MethodPatch
	labelsRequest := s.Place == decode.InHeader && decode.IDNames.In(s.Name) || words.NewSet("nonce idempotency request").In(s.Name)
	switch {
	case s.Every(func(_ *decode.Call, value string) bool { return randomFraction().MatchString(value) }) && s.Place == decode.InQuery && len(s.Name) <= 6 && isHarmlessName(s):
		return "", "fraction", ""
	case (len(s.Values) > 1 && !s.Varies()) || (!creates && !labelsRequest):
		return "", "", ""
	case matches(decode.UUIDPattern()):
		return "", "uuid", ""
	case matches(randomColour()) && s.Varies():
		return "#", "hex6", s.Value[7:]
	case matches(randomHex()) && labelsRequest:
		return "", "hex" + strconv.Itoa(len(s.Value)), ""
	default:
		return "", "", ""
	}
}

func isHarmlessName(s decode.Sample) bool {
	return !sensitive.IsSecretName(s.Name) && !sensitive.IsPersonalName(s.Name)
}
