package answer

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// keysOf returns the places at which every recorded answer held an input. o has its other checks already.
func keysOf(series decode.Series, o skill.Outcome) (keys []skill.Key) {
	results := map[*decode.Call]any{}
	for _, call := range series {
		answer, _ := call.Doc.Outcome(o, call.Example.Lookup()) // An answer that cannot be read holds nothing.
		results[call] = answer.Value
	}
	isOneRecord := o.From.Rows == "" || o.As == skill.AsList && every(series, func(call *decode.Call) bool {
		return len(call.Doc.Rows(o.From)) == 1
	})
	tiers := placesByNearness(series[0], o)
	for _, name := range series[0].Example.InputNames() {
		if !every(series, func(call *decode.Call) bool { return mayBeKey(name, call.Example.Inputs[name], isOneRecord) }) {
			continue
		}
		for _, places := range tiers {
			var held []skill.Key
			for _, key := range places {
				key.Input, key.Strict = name, isOneRecord && picksRecord(series, o, key, name)
				if every(series, func(call *decode.Call) bool { return heldAt(call, o, results[call], key) }) {
					held = append(held, key)
				}
			}
			if keys = append(keys, inLargestRecord(held, o.Fields)...); len(held) > 0 {
				break
			}
		}
	}
	return keys[:min(len(keys), skill.MaxKeys)]
}

// mayBeKey leaves out what an answer may hold by chance, and what a site may round or take as a bound: a short number,
// a decimal, or a list's date.
func mayBeKey(name, value string, isOneRecord bool) bool {
	const minDigitsInList = 5
	if len(value) < decode.ShortInput || len(value) > extract.MaxKeyBytes || decode.OptionName().MatchString(name) {
		return false
	}
	if !extract.NewAsked(value).IsNumber() {
		return strings.ContainsFunc(value, words.IsPart) && value != "true" && value != "false"
	}
	if isOneRecord {
		return !strings.ContainsAny(value, ".,")
	}
	return words.Shape(value) == "9" && len(value) >= minDigitsInList
}

// placesByNearness returns the places that may hold a key: the result's fields, then the rest of the response, and last
// a row's whole text. The nearest count, since further out a site repeats whatever it was asked.
func placesByNearness(call *decode.Call, o skill.Outcome) [][]skill.Key {
	var fields, around, headings, texts []skill.Key
	isCut := o.As == skill.AsList || o.As == skill.AsPage
	for _, field := range o.Fields {
		key, name := skill.Key{Path: field.Path}, strings.TrimPrefix(field.Path, "/*")
		switch {
		case field.Type != skill.TypeString && field.Type != skill.TypeNumber, extract.IsEcho(name):
		case isCut && name == "/"+skill.RowText && o.As == skill.AsList:
			texts = append(texts, key)
		case isCut && !slices.ContainsFunc(o.Parts, func(part skill.Part) bool { return field.IsOf(part) && part.Attr == "" }):
		default:
			fields = append(fields, key)
		}
	}
	switch o.From.In {
	case skill.JSON:
		root, _ := call.Doc.Data(skill.JSON)
		for _, field := range sharedFields(call.Example, []any{root}) {
			if !strings.Contains(field.Path, "/*") && !extract.IsEcho(field.Path) {
				around = append(around, skill.Key{In: skill.JSON, Path: field.Path})
			}
		}
	case skill.HTML:
		headings = []skill.Key{{In: skill.HTML}}
		for _, piece := range call.Doc.Pieces(call.Doc.Content()) {
			key := skill.Key{In: skill.HTML, Label: piece.Label}
			holdsInput := slices.ContainsFunc(call.Example.InputNames(), func(name string) bool {
				return piece.Label != "" && extract.NewAsked(call.Example.Inputs[name]).IsIn(piece.Value)
			})
			if holdsInput && !call.Example.IsSensitive(piece.Label) && !slices.Contains(around, key) {
				around = append(around, key)
			}
		}
	}
	return [][]skill.Key{fields, around, slices.Concat(headings, texts)}
}

// heldAt reports whether all the values at a place are the input. A heading may have more words, and so may any text
// around a code, which is not there by chance.
func heldAt(call *decode.Call, o skill.Outcome, result any, key skill.Key) bool {
	value := call.Example.Inputs[key.Input]
	asked, texts := extract.NewAsked(value), extract.ValuesAt(call.Doc, key, result)
	mayHaveMore := key.In == skill.HTML && key.Label == "" || asked.IsCode() && !asked.IsNumber()
	isOther := func(text string) bool {
		return !asked.Is(text) && (!mayHaveMore || strings.Contains(text, "://") || !asked.IsIn(text))
	}
	if len(texts) == 0 || slices.ContainsFunc(texts, isOther) {
		return false
	}
	o.Like.Keys = []skill.Key{key}
	_, isRefused := extract.Substitute(call.Doc, o, result, key.Input, value)
	return !isRefused
}

// picksRecord reports whether the input named the one record of each recording, and was no search with one hit.
func picksRecord(series decode.Series, o skill.Outcome, key skill.Key, input string) bool {
	isLabelled := key.Label != "" || slices.ContainsFunc(o.Parts, func(part skill.Part) bool {
		return part.Label != "" && skill.Field{Path: key.Path}.IsOf(part)
	})
	switch {
	case !slices.Contains(series.Carried(), input), strings.Contains(strings.TrimPrefix(key.Path, "/*"), "/*"):
		return false
	case o.From.In != skill.HTML || isLabelled:
		return true
	default:
		// A record may be known by another name than its heading, and landmarks tell its page from a notice.
		return o.Like.Record && len(o.Like.Landmarks) == 0
	}
}

// inLargestRecord keeps the keys of the object with most fields. An envelope around it only repeats the request.
func inLargestRecord(keys []skill.Key, fields []skill.Field) []skill.Key {
	parent := func(path string) string { return path[:strings.LastIndex(path, "/")+1] }
	sizes, largest := map[string]int{}, 0
	for _, field := range fields {
		if field.Type != skill.TypeObject {
			sizes[parent(field.Path)]++
		}
	}
	for _, key := range keys {
		largest = max(largest, sizes[parent(key.Path)])
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key skill.Key) bool { return key.In == "" && sizes[parent(key.Path)] < largest })
}
