package answer

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/classify"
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
	if series[0].Doc.Format() != skill.HTML {
		return like
	}
	like.EndsAt = endOf(series)
	if isRecordPage(series, o) {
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

var (
	// verdictNames make a marker strict. A marker with any other name is still checked.
	verdictNames = words.NewSet("code status success ok ret retcode rc errno errcode err error result resultcode")
	// progressNames are an envelope's counters and clocks, which change when there is nothing to list.
	progressNames = words.NewSet("took time qtime ms elapsed duration more next prev previous page pages offset start skip from")
)

// markersOf returns the short values around the answer that were the same in every recording.
func markersOf(series decode.Series, writes bool) (markers []skill.Marker) {
	first := series[0]
	root, _ := first.Doc.Data(skill.JSON)
	members, _ := root.(map[string]any)
	if first.Doc.Format() != skill.JSON || !isEnvelope(first, members, writes) {
		return nil
	}
	extract.Walk(root, "", func(path string, node any) {
		keys := skill.PointerKeys(path)[1:]
		value, isScalar := extract.Scalar(node)
		if !isScalar || len(keys) > 2 || strings.Contains(path, "*") || !first.Example.IsShape(path) {
			return
		}
		name := keys[len(keys)-1]
		// Beside the data, a small object such as "meta" may hold the verdict. The data's own values are no markers.
		if len(keys) == 2 && (first.Example.Answer == "" || holdsAnswer(first, members[keys[0]])) {
			return
		}
		isSteady := every(series, func(call *decode.Call) bool {
			found, _ := call.Doc.Values(skill.Selector{In: skill.JSON, Path: path}, nil) // Only a match can fail.
			return len(found) == 1 && found[0].Value == value && !isSent(call, value)
		})
		strict := verdictNames.In(name) && meansWell(value) && !countNames.In(name)
		if isSteady && (strict || !progressNames.In(name) && mayBeMarker(node, value, len(series))) {
			markers = append(markers, skill.Marker{Path: path, Equals: value, Strict: strict})
		}
	})
	slices.SortFunc(markers, func(a, b skill.Marker) int { return strings.Compare(a.Path, b.Path) })
	return markers[:min(len(markers), skill.MaxMarkers)]
}

var countNames = words.NewSet("count total size number num")

// An envelope has few values of its own.
const maxEnvelopeValues = 8

// isEnvelope tells a wrapper from a record, whose own status is data.
func isEnvelope(call *decode.Call, members map[string]any, writes bool) bool {
	own, wraps := map[string]any{}, false
	for key, member := range members {
		if kind := extract.TypeOf(member); kind == skill.TypeObject || kind == skill.TypeArray {
			wraps = true
		} else {
			own[key] = member
		}
	}
	if _, hasID := own["id"]; hasID || len(own) > maxEnvelopeValues {
		return false
	}
	return writes || wraps && !holdsAnswer(call, own)
}

func holdsAnswer(call *decode.Call, value any) bool {
	typed := words.NewSet(strings.Join(slices.Collect(maps.Values(call.Example.Inputs)), " "))
	answer := without(words.NewSet(call.Example.Answer), func(word string) bool {
		return typed[word] || len(word) < decode.ShortInput || !call.Vocabulary()[word]
	})
	return Share(answer, words.NewSet(extract.Flatten(value))) >= MinCoverage
}

// isSent reports whether the response may only be repeating a value of its request.
func isSent(call *decode.Call, value string) bool {
	return !meansWell(value) && (call.Example.IsSensitive(value) ||
		slices.ContainsFunc(call.Slots, func(slot decode.Slot) bool { return slot.Value == value }))
}

// meansWell reports whether a value is one that APIs give for success, such as 0, 1, 200, 10000 or "ok".
func meansWell(value string) bool {
	digits := strings.TrimRight(value, "0")
	isRound := value != "" && (digits == "" || digits == "1" || digits == "2" && len(value) >= 3)
	return isRound || classify.SuccessWords[strings.ToLower(value)]
}

// mayBeMarker leaves out ids and times, false, which often turns true for an empty list, and the numbers of one recording.
func mayBeMarker(node any, value string, recordings int) bool {
	if _, err := strconv.Atoi(value); err == nil {
		return recordings > 1 || meansWell(value)
	}
	return node != false && value != "" && len(value) <= skill.MaxLabel && !strings.ContainsFunc(value, unicode.IsDigit)
}
