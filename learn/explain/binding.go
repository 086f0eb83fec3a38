package explain

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// asBinding explains a value by the earlier response that gave it.
func asBinding(in Situation, s decode.Sample) (Explanation, bool) {
	evidence := "a form of an earlier page held it"
	producer, from, ok := in.formField(s)
	if !ok {
		evidence = "an earlier response gave it, in every recording"
		producer, from, ok = in.source(s)
	}
	if !ok {
		return Explanation{}, false
	}
	return Need{Kind: NeedsBinding, Sample: s, Producer: producer, From: from}.explained(evidence), true
}

// source finds the response that gave an id, a token or any value that varied.
func (in Situation) source(s decode.Sample) (decode.Series, skill.Selector, bool) {
	// A segment is named after the one before it, but the word in /auth/group or /token/refresh is the route's own.
	isRouteWord := s.Place == decode.InPath && routeWord().MatchString(s.Value)
	isToken := sensitive.HoldsToken(s.Value) && !sensitive.IsProtocolName(s.Name) ||
		sensitive.IsSecretName(s.Name) && !decode.IsFlagOrEmpty(s.Value) && !isRouteWord
	names := s.Value != "" &&
		(decode.IsID(s.Value) && s.Place == decode.InPath || decode.IDNames.In(s.Name) && decode.IsID(s.Value) || decode.CursorNames.In(s.Name) && s.Value[0] != '/' || decode.UUIDPattern().MatchString(s.Value))
	traceable := s.Value != "" && (s.Varies() || isToken || names || isRelease(s))
	if in.Surveying {
		// Without examples, nothing shows which record was meant. An id then becomes an input, and only tokens are
		// traced.
		traceable = isToken && s.Place != decode.InPath && !decode.IDNames.In(s.Name)
	}
	if !traceable && (len(in.Seeking) == 0 || s.Value == "" || s.Place == decode.InHeader || decode.OptionName().MatchString(s.Name)) {
		return nil, skill.Selector{}, false
	}
	gives := func(c *decode.Call) bool {
		// A redirect to this very request is another way to its response, and no source for it.
		return c.Doc != s.Series[0].Doc && locate.Mentions(c, s.Value) && !slices.ContainsFunc(c.Slots, func(o decode.Slot) bool {
			return o.Value == s.Value && (isToken || o.Name == s.Name || decode.IDNames.In(o.Name))
		})
	}
	var fallback decode.Series
	var doubtful skill.Selector
	for producer := range in.producers(s, gives) {
		selectors := locate.LinksFirst(s, locate.SelectorsFor(producer, s))
		if !traceable {
			selectors = slices.DeleteFunc(selectors, func(from skill.Selector) bool { return !namesRow(producer[0].Doc, from, in.Seeking) })
		}
		telling := slices.DeleteFunc(slices.Clone(selectors), func(from skill.Selector) bool { return couldBeChance(s, from) })
		if from, ok := in.firstThatGives(s, producer, telling); ok {
			// A small, constant id may match by chance, as the user's own id does. Keep looking for a response that an
			// input led to.
			if len(s.Value) >= locate.ShortValue || s.Varies() || locate.PicksByInput(from) || len(producer.Carried()) > 0 {
				return producer, from, true
			}
			if fallback == nil {
				fallback, doubtful = producer, from
			}
		}
		// A value that differs between recordings is unlikely to match by coincidence, so a weaker selector will do.
		if fallback == nil && s.Varies() {
			if from, ok := in.firstThatGives(s, producer, selectors); ok {
				fallback, doubtful = producer, from
			}
		}
	}
	if fallback == nil && traceable {
		return in.lostSource(s)
	}
	return fallback, doubtful, fallback != nil
}

var routeWord = lazyregexp.New(`^[a-z]{1,15}([_-][a-z]{1,15})*$`)

var releaseName = lazyregexp.New(`^[\w.-]{0,12}(?:\d[a-fA-F]+){2}[\w.-]*$`)

// isRelease reports whether a path segment looks like a build's hash, which is the same in all the recordings and
// changes when the site is built again.
func isRelease(s decode.Sample) bool {
	const shortestHash = 7
	return s.Place == decode.InPath && len(s.Value) >= shortestHash && releaseName().MatchString(s.Value)
}

// lostSource looks for a new thing's id in the write's response, whose body a browser drops if the page moves on at once.
// The selector is untried, so it may only lead to a last read that must show what was written.
func (in Situation) lostSource(s decode.Sample) (decode.Series, skill.Selector, bool) {
	c := s.Series[0]
	if s.Place != decode.InPath || c != in.Outcome[0] || c.Writes || !decode.IsID(s.Value) || !locate.IsSteady(c.Example, s.Name) {
		return nil, skill.Selector{}, false
	}
	isLost := func(c *decode.Call) bool { return len(c.Doc.Body) == 0 && strings.Contains(c.Doc.MediaType(), "json") }
	for write := range in.producers(s, func(earlier *decode.Call) bool {
		return earlier.Writes && in.Planned(earlier) && !in.Outcome.SignsIn(earlier)
	}) {
		proven := slices.ContainsFunc(write.Carried(), func(name string) bool {
			return !slices.Contains(s.Series.Carried(), name) && words.Holds(c.Example.Answer, c.Example.Inputs[name])
		})
		if proven && slices.ContainsFunc(write, isLost) {
			return write, skill.Selector{In: skill.Text, Pattern: `(?:/` + s.Name + `\\?/|"id"\s*:\s*"?)([\w-]+)`}, true
		}
	}
	return nil, skill.Selector{}, false
}

var keyNames = words.NewSet("id ids uid iid pk key number no value slug")

// couldBeChance reports whether nothing but a few equal characters ties a selector to the sample, as with a count that equals an id.
func couldBeChance(s decode.Sample, from skill.Selector) bool {
	name := cmp.Or(from.Param, from.Attr, from.Path[strings.LastIndex(from.Path, "/")+1:])
	related := keyNames.In(name) || words.NewSet(strings.Join(words.Of(s.Name+" "+s.Label()), " ")).In(name)
	return len(s.Value) < locate.ShortValue && !related && from.Pattern == "" && from.Attr != "href" && !locate.PicksByInput(from)
}

// namesRow reports whether a selector picks, by one of the inputs, a value that tells rows apart, as a flag does not.
func namesRow(doc *extract.Doc, from skill.Selector, inputs []string) bool {
	if !slices.ContainsFunc(inputs, func(name string) bool {
		return slices.ContainsFunc(from.Where, func(m skill.Match) bool { return m.Value == locate.InputRef(name) })
	}) {
		return false
	}
	from.Where = nil
	found, _ := doc.Values(from, nil) // Only a match can fail.
	return len(found) > 2 || (len(found) == 2 && len(doc.Rows(from)) == 2)
}

// firstThatGives returns the first selector that finds exactly the sample's value in every recording.
func (in Situation) firstThatGives(s decode.Sample, producer decode.Series, selectors []skill.Selector) (skill.Selector, bool) {
	for _, from := range selectors[:min(len(selectors), locate.MaxSelectors)] {
		if in.gives(s, producer, from) {
			return in.narrowed(s, producer, from), true
		}
	}
	return skill.Selector{}, false
}

func (in Situation) gives(s decode.Sample, producer decode.Series, from skill.Selector) bool {
	// An input may not pick a row during the sign-in. A run on a kept session skips those steps, and would use an
	// earlier run's row.
	gives := (!locate.PicksByInput(from) || !in.Outcome.SignsIn(producer[0])) && !producer[0].Example.SelectsByData(from)
	for i := 0; gives && i < len(producer); i++ {
		found, err := producer[i].Doc.Values(from, producer[i].Example.Lookup())
		if gives = err == nil && len(found) == 1; gives && isEscapedInLink(s, from) {
			found[0].Value = template.Unescape(found[0].Value)
		}
		gives = gives && found[0].Value == s.Values[i]
	}
	return gives
}

// producers yields the earlier series that pass a test: those in the plan, then reads, latest first.
func (in Situation) producers(s decode.Sample, test func(*decode.Call) bool) iter.Seq[decode.Series] {
	first := s.Series[0]
	var found []*decode.Call
	for _, c := range slices.Backward(first.Example.Calls[:first.Index]) {
		if (in.Planned(c) || len(found) < locate.MaxProducers) && !c.Opaque && test(c) {
			found = append(found, c)
		}
	}
	rank := func(c *decode.Call) int {
		switch {
		case in.Planned(c):
			return 0
		case !c.Writes:
			return 1
		default:
			return 2
		}
	}
	slices.SortStableFunc(found, func(a, b *decode.Call) int { return cmp.Compare(rank(a), rank(b)) })
	return func(yield func(decode.Series) bool) {
		for _, c := range found {
			if t := c.Before(s.Series); t != nil && !yield(t) {
				return
			}
		}
	}
}
