package answer

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// likenessOf returns what the recorded responses have in common that a wrong answer would lack.
func likenessOf(series decode.Series, o skill.Outcome, writes bool) skill.Likeness {
	like := skill.Likeness{Markers: markersOf(series, writes)}
	if writes {
		return like
	}
	like.Searched = searchedInputs(series, o)
	if o.As == skill.AsData && o.From.Rows == "" || isRecordPage(series, o) {
		like.Searched = append(like.Searched, inputsOfOpenedHit(series)...)
	}
	if series[0].Doc.Format() != skill.HTML {
		return like
	}
	like.EndsAt = endOf(series)
	like.Record = isRecordPage(series, o)
	if len(like.Searched) > 0 && !like.Record {
		like.Lacks = []string{skill.NoticeNoMatch}
	}
	if like.Record {
		like.Lacks = append(like.Lacks, skill.NoticeMissing, skill.NoticeConsent, skill.NoticePaywall)
	}
	for _, call := range series {
		like.Lacks = call.Doc.NoticesLacking(like.Lacks, o, slices.Collect(maps.Values(call.Example.Inputs)))
	}
	if like.Record {
		like.Indexed = every(series, func(call *decode.Call) bool { return call.Doc.IsIndexed() })
		like.Landmarks = landmarksOf(series, o)
		for _, name := range series.Carried() {
			if every(series, func(call *decode.Call) bool { return namesRecord(call, name) }) {
				like.Headed = append(like.Headed, name)
			}
		}
	}
	return like
}

func every(series decode.Series, test func(*decode.Call) bool) bool {
	return !slices.ContainsFunc(series, func(call *decode.Call) bool { return !test(call) })
}

// isRecordPage reports whether each recording read one thing that an input chose, and not a list that may be empty.
func isRecordPage(series decode.Series, o skill.Outcome) bool {
	if len(series[0].Example.Inputs) == 0 || o.From.In != skill.HTML || o.As == skill.AsTable {
		return false
	}
	return every(series, func(call *decode.Call) bool {
		// A page that offers the input for editing is a search, even if it had one hit.
		for _, field := range call.Doc.HTML().Find("input[value]:not([type=hidden])").EachIter() {
			if slices.Contains(slices.Collect(maps.Values(call.Example.Inputs)), field.AttrOr("value", "")) {
				return false
			}
		}
		return o.As == skill.AsPage || len(call.Doc.Rows(o.From)) == 1
	})
}

func namesRecord(call *decode.Call, input string) bool {
	value := call.Example.Inputs[input]
	return isWordy(value) && extract.Mentions(call.Doc.Heading(), value)
}

// isWordy reports whether a value is unlikely to be in a text by chance.
func isWordy(value string) bool {
	return len(value) >= decode.ShortInput && strings.ContainsFunc(value, unicode.IsLetter)
}

// Fewer landmarks than this may all be optional parts, which the recorded pages happened to share.
const minLandmarks = 2

// landmarksOf returns the kinds of element that every recorded page has, and the site's other pages lack.
// One recording cannot tell those from what only its record has.
func landmarksOf(series decode.Series, o skill.Outcome) []string {
	if len(series) < 2 {
		return nil
	}
	shared := kindsNear(series[0], o)
	for _, call := range series {
		own := kindsNear(call, o)
		shared = slices.DeleteFunc(shared, func(kind string) bool {
			_, class, _ := strings.Cut(kind, ".")
			return !slices.Contains(own, kind) || !locate.IsSteady(call.Example, class)
		})
	}
	for _, other := range series[0].Example.Calls {
		if other.Doc.Format() == skill.HTML && other.Doc.URL.String() != series[0].Doc.URL.String() {
			theirs := extract.Kinds(other.Doc.HTML().Find("[class]"))
			shared = slices.DeleteFunc(shared, func(kind string) bool { return slices.Contains(theirs, kind) })
		}
	}
	if len(shared) < minLandmarks {
		return nil
	}
	return shared[:min(len(shared), skill.MaxLandmarks)]
}

// kindsNear returns the kinds of element in and beside the answer. The frame of the site is on its notices too.
func kindsNear(call *decode.Call, o skill.Outcome) []string {
	const frame = "nav, body > header, body > footer"
	near := call.Doc.Content().Find("[class]")
	if o.As == skill.AsList {
		row := call.Doc.HTML().Find(o.From.Rows)
		near = row.Parent().Find("[class]").NotSelection(row)
	}
	return extract.Kinds(near.Not(frame).NotSelection(call.Doc.HTML().Find(frame).Find("[class]")))
}

// endOf describes where the redirects ended. Of another address, only the depth and a shared first segment are kept,
// since the rest is the record's.
func endOf(series decode.Series) string {
	segments := func(call *decode.Call) []string { return strings.Split(strings.Trim(call.Doc.URL.Path, "/"), "/") }
	if every(series, func(call *decode.Call) bool { return !call.Redirected }) {
		return skill.AskedAddress
	}
	first := segments(series[0])
	if !every(series, func(call *decode.Call) bool { return call.Redirected && len(segments(call)) == len(first) }) {
		return ""
	}
	// An input with slashes changes the depth.
	if slices.ContainsFunc(slices.Collect(maps.Values(series[0].Example.Inputs)), func(v string) bool { return strings.Contains(v, "/") }) {
		return ""
	}
	pattern := slices.Repeat([]string{"*"}, len(first))
	isShared := every(series, func(call *decode.Call) bool {
		return segments(call)[0] == first[0] && locate.IsSteady(call.Example, first[0])
	})
	if isShared && len(series) > 1 {
		pattern[0] = first[0]
	}
	return "/" + strings.Join(pattern, "/")
}

// searchedInputs returns the inputs that were sent in a query or a body, and that the rows held in every recording.
func searchedInputs(series decode.Series, o skill.Outcome) (names []string) {
	if o.From.Rows == "" {
		return nil
	}
	for _, name := range series.Carried() {
		total := 0
		held := every(series, func(call *decode.Call) bool {
			answer, _ := call.Doc.Outcome(skill.Outcome{As: o.As, From: o.From}, call.Example.Lookup()) // It then has no rows.
			rows, _ := answer.Value.([]any)
			value := call.Example.Inputs[name]
			total += len(rows)
			// A row that is pinned or paid for need not match.
			return isWordy(value) && len(rows) > 0 && 3*extract.Mentioning(rows, value) >= 2*len(rows)
		})
		inPath := slices.ContainsFunc(series[0].Segments(), func(slot decode.Slot) bool {
			return words.Holds(slot.Value, series[0].Example.Inputs[name])
		})
		// One row for an input in the path is a record, and not a search.
		if held && (!inPath || total > len(series)) {
			names = append(names, name)
		}
	}
	return names
}

// inputsOfOpenedHit returns the inputs that only an earlier search sent, and that the record it led to held.
func inputsOfOpenedHit(series decode.Series) []string {
	carried := series.Carried()
	return slices.DeleteFunc(series[0].Example.InputNames(), func(name string) bool {
		return slices.Contains(carried, name) || !every(series, func(call *decode.Call) bool {
			value := call.Example.Inputs[name]
			wasSearched := slices.ContainsFunc(call.Example.Recent(call), func(search *decode.Call) bool {
				sendsIt := slices.ContainsFunc(search.Payload(), func(s decode.Slot) bool { return words.Holds(s.Value, value) })
				return sendsIt && locate.Mentions(search, value)
			})
			return isWordy(value) && wasSearched && extract.Mentions(call.Doc.Readable(), value)
		})
	})
}
