package explain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
)

var (
	madeUpText = lazyregexp.New(`^[A-Za-z0-9_-]{8,64}$`)
	counter    = lazyregexp.New(`^\d{1,3}$`)
	// A value with one of these names is a credential, and is never taken for an id that the page made up.
	credentialWords  = words.NewSet("token key secret auth password jwt signature sig ticket csrf xsrf")
	correlationWords = words.NewSet("id ref seq hash session sid uuid request client channel correlation cid rid nonce")
)

// asCorrelation explains an id that the page made up in order to find its own answer: it goes into a request that
// waits and into the request that started the work, or into a message whose reply repeats it.
func asCorrelation(_ Situation, s decode.Sample) (Explanation, bool) {
	c := s.Series[0]
	isNamed := correlationWords.In(s.Name) && !credentialWords.In(s.Name)
	onSocket := c.Wait.Receive != nil && c.Wait.Receive.Over == skill.OverSocket
	isRepeated := onSocket && slices.ContainsFunc(c.Wait.Ties, func(tie decode.Tie) bool { return tie.Value == s.Value })
	if isRepeated && isNamed && counter().MatchString(s.Value) && len(s.Series.Carried()) > 0 {
		return because("it numbers the message, and the reply repeats it", s.Text(s.Value)), true
	}
	if s.Place == decode.InHeader || len(s.Values) > 1 && !s.Varies() || credentialWords.In(s.Name) {
		return Explanation{}, false
	}
	isUUID := decode.UUIDPattern().MatchString(s.Value)
	looksRandom := isUUID || madeUpText().MatchString(s.Value) && (s.Varies() || isNamed && !words.NewSet(c.Example.Answer).In(s.Value))
	if !looksRandom || !isNamed && !s.Varies() && !isUUID {
		return Explanation{}, false
	}
	senders := sendersOf(c.Example, s.Value)
	joinsRequests := len(senders) > 1 && senders[0].Wait.Poll == nil && senders[0].Wait.Receive == nil &&
		slices.ContainsFunc(senders, waits) &&
		len(decode.Series{senders[0]}.Carried()) > 0
	labelsMessage := onSocket && s.Place != decode.InPath && isNamed && (isRepeated || isUUID)
	if !joinsRequests && !labelsMessage || !s.Every(isPagesOwn) {
		return Explanation{}, false
	}
	random := Need{Kind: NeedsRandom, Sample: s, Generator: "uuid"}
	if !isUUID {
		random.Generator = "hex" + strconv.Itoa(max(len(s.Value), 8))
	}
	found := random.explained("the page made it up to find its own answer, since no response gave it")
	if joinsRequests && senders[0] != c {
		if start := senders[0].Before(s.Series); start != nil {
			found.Needs = append(found.Needs, Need{Kind: needsStep, Sample: s, Producer: start})
		}
	}
	return found, true
}

func waits(c *decode.Call) bool { return c.Wait.Poll != nil || c.Wait.Receive != nil }

func sendersOf(example *decode.Example, value string) []*decode.Call {
	return slices.DeleteFunc(slices.Clone(example.Calls), func(c *decode.Call) bool {
		return !slices.ContainsFunc(c.Slots, func(s decode.Slot) bool { return s.Value == value })
	})
}

// isPagesOwn reports whether a value was sent before any response or cookie held it.
func isPagesOwn(c *decode.Call, value string) bool {
	first := c
	if senders := sendersOf(c.Example, value); len(senders) > 0 {
		first = senders[0]
	}
	for _, cookie := range first.Cookies {
		if strings.Contains(cookie.Value, value) {
			return false
		}
	}
	return !slices.ContainsFunc(c.Example.Calls[:first.Index], func(earlier *decode.Call) bool { return locate.Mentions(earlier, value) })
}
