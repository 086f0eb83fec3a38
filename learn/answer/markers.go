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
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

var (
	// verdictNames make a marker strict. A marker with any other name is still checked.
	verdictNames    = words.NewSet("code status success ok ret retcode rc errno errcode err error result resultcode")
	substituteNames = lexicon.Named("notices/substitutes")
	// progressNames are an envelope's counters and clocks, which change when there is nothing to list.
	progressNames = words.NewSet("took time qtime ms elapsed duration more next prev previous page pages offset start skip from")
)

// markersOf returns the short values around the answer that were the same in every recording.
func markersOf(series decode.Series, writes bool) (markers []skill.Marker) {
	first := series[0]
	format := first.Doc.Format()
	if format != skill.JSON && format != skill.XML {
		return nil
	}
	root, _ := first.Doc.Data(format)
	members, _ := root.(map[string]any)
	top := ""
	if format == skill.XML {
		// A document has one element, whose children are the envelope's members.
		for name, element := range members {
			top, root = extract.Child("", name), element
		}
		members, _ = root.(map[string]any)
	}
	wraps := isEnvelope(first, members, writes)
	extract.Walk(root, top, func(path string, node any) {
		keys := skill.PointerKeys(strings.TrimPrefix(path, top))[1:]
		value, isScalar := extract.Scalar(node)
		if !isScalar || len(keys) == 0 || len(keys) > 2 || strings.Contains(path, "*") || !first.Example.IsShape(path) {
			return
		}
		name := keys[len(keys)-1]
		// Beside the data, a small object such as "meta" may hold the verdict. The data's own values are no markers.
		if len(keys) == 2 && (first.Example.Answer == "" || holdsAnswer(first, members[keys[0]])) {
			return
		}
		isSteady := every(series, func(call *decode.Call) bool {
			found, _ := call.Doc.Values(skill.Selector{In: format, Path: path}, nil) // Only a match can fail.
			return len(found) == 1 && found[0].Value == value && !isSent(call, value)
		})
		saysOK := classify.SuccessWords[strings.ToLower(value)] && value != "true"
		isVerdict := saysOK || verdictNames.In(name) && meansWell(value) && !countNames.In(name)
		saysRowsAreReal := node == false && substituteNames.In(name)
		// A flat record may carry its verdict too, but there "status" may as well be data, so it is never strict.
		strict := wraps && (isVerdict || saysRowsAreReal)
		// The one flag in the answer to a write says whether it was made, whatever it is called.
		strict = strict || wraps && writes && node == true && len(keys) == 1 && countFlags(members) == 1
		isMarker := isVerdict && len(keys) == 1 || strict || wraps && !progressNames.In(name) && mayBeMarker(node, value, len(series))
		if isSteady && isMarker {
			markers = append(markers, skill.Marker{Path: path, Equals: value, Strict: strict})
		}
	})
	slices.SortFunc(markers, func(a, b skill.Marker) int { return strings.Compare(a.Path, b.Path) })
	return markers[:min(len(markers), skill.MaxMarkers)]
}

func countFlags(members map[string]any) (count int) {
	for _, member := range members {
		if extract.TypeOf(member) == skill.TypeBoolean {
			count++
		}
	}
	return count
}

var countNames = words.NewSet("count total size number num")

// maxEnvelopeValues is the most scalars that a wrapper has. An object with more is a record.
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
