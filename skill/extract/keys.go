package extract

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
)

const (
	// maxKeyValues bounds the rows that are compared. A longer list is no substitute for one record.
	maxKeyValues = 50
	// MaxKeyBytes bounds an input that is compared. A longer one is a text, and names no record.
	MaxKeyBytes = 100
)

// ValuesAt returns the texts at a key's place that are not blank, up to one more than are compared.
func ValuesAt(d *Doc, key skill.Key, result any) (texts []string) {
	switch {
	case key.In == skill.HTML && key.Label == "":
		texts = []string{VisibleText(d.HTML().Find("h1, h2, h3, caption"))}
	case key.In == skill.HTML:
		for _, piece := range d.Pieces(d.Content()) {
			if piece.Label == key.Label && len(texts) <= maxKeyValues {
				texts = append(texts, piece.Value)
			}
		}
	default:
		if key.In == skill.JSON {
			result, _ = d.Data(skill.JSON)
		}
		for _, value := range firstOf(Each(result, key.Path), maxKeyValues+1) {
			text, _ := Scalar(value)
			texts = append(texts, text)
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return !strings.ContainsFunc(text, words.IsPart) })
}

// Substitute returns what an answer has in the place of an input's value, if it is the answer for another value.
func Substitute(d *Doc, o skill.Outcome, result any, input, value string) (other string, found bool) {
	asked := NewAsked(value)
	if asked.joined == "" || len(value) > MaxKeyBytes {
		return "", false
	}
	var lacking []skill.Key
	isHeld := false
	for _, key := range o.Like.Keys {
		if key.Input != input {
			continue
		}
		if texts := ValuesAt(d, key, result); holdKey(texts, key, value) {
			isHeld = true
		} else if len(texts) > 0 && len(texts) <= maxKeyValues {
			lacking = append(lacking, key)
		}
	}
	for _, key := range lacking {
		texts := ValuesAt(d, key, result)
		rival := slices.IndexFunc(texts, asked.hasRivalIn)
		switch {
		case isHeld && asked.IsNumber():
			// Two numbers, such as a post's id and its thread's, may have been equal by chance. Any two are alike.
			if hasNewMention(o, result, asked) {
				return texts[0], true
			}
		case !isHeld && isOtherNameOfRecord(o, result, key, asked):
		case rival >= 0:
			return texts[rival], true
		case !key.Strict || len(texts) > 1:
		case isHeld:
			// A town's region may have had the town's name by chance.
			if hasNewMention(o, result, asked) {
				return texts[0], true
			}
		case Mention(d, value) != "" || !isHeading(key) && (asked.IsCode() || !asked.sharesWordWith(texts[0])):
			// With no notice, a heading or a name that shares words with the input is the site's way to write it.
			return texts[0], true
		}
	}
	return "", false
}

// hasAtKey reports whether an answer has an input's value at one of its keys, however the site restyled it.
func hasAtKey(d *Doc, o skill.Outcome, result any, input, value string) bool {
	return len(value) <= MaxKeyBytes && slices.ContainsFunc(o.Like.Keys, func(key skill.Key) bool {
		return key.Input == input && slices.ContainsFunc(ValuesAt(d, key, result), NewAsked(value).IsIn)
	})
}

func isHeading(key skill.Key) bool { return key.In == skill.HTML && key.Label == "" }

// holdKey reports whether any of the texts at a key's place has the value.
func holdKey(texts []string, key skill.Key, value string) bool {
	asked := NewAsked(value)
	return slices.ContainsFunc(texts, func(text string) bool {
		if asked.IsIn(text) {
			// A notice may stand at the key's own place, as in "No AB12, showing AB13".
			isNotice := key.Strict && asked.IsCode() && !asked.IsNumber() && asked.hasRivalIn(text)
			return !isNotice
		}
		// A search also finds the start of a code, and another form of a word.
		return (!key.Strict || len(texts) > 1) && Mentions(text, value)
	})
}

var echoNames = words.NewSet("q query search searched term request requested asked input original params args")

// IsEcho reports whether a field is named as one that repeats the request, whatever the answer is.
func IsEcho(path string) bool { return echoNames.In(path) }

// isOtherNameOfRecord reports whether the value is in another recorded field of the key's record, as when a site finds
// goods by their barcode too.
func isOtherNameOfRecord(o skill.Outcome, result any, key skill.Key, asked Asked) bool {
	record := key.Path[:strings.LastIndex(key.Path, "/")+1]
	return key.In == "" && slices.ContainsFunc(o.Fields, func(field skill.Field) bool {
		return strings.HasPrefix(field.Path, record) && !IsEcho(field.Path) &&
			slices.ContainsFunc(firstOf(Each(result, field.Path), maxKeyValues), func(value any) bool {
				text, _ := Scalar(value)
				return asked.Is(text)
			})
	})
}

// hasNewMention reports whether a record has the value in a member that no recording had, as a notice would be.
func hasNewMention(o skill.Outcome, result any, asked Asked) bool {
	members, _ := codec.Shallow(result).(map[string]any)
	for name, member := range members {
		text, _ := Scalar(member)
		isRecorded := slices.ContainsFunc(o.Fields, func(field skill.Field) bool { return field.Path == Child("", name) })
		if !isRecorded && words.Holds(text, strings.Join(asked.tokens, "")) {
			return true
		}
	}
	return false
}

// Mention returns the site's own words about a value: the longest short text of the response that has it.
func Mention(d *Doc, value string) (said string) {
	consider := func(text string) {
		if len(text) > len(said) && len(text) < maxNoticeBytes && words.Holds(text, value) && !isAddress(text) {
			said = text
		}
	}
	if d.Format() == skill.HTML {
		for _, n := range textNodes(d) {
			if words.Holds(n.Data, value) {
				consider(lineAround(n))
			}
		}
		return said
	}
	for text := range strings.Lines(d.Readable()) {
		consider(words.Squeeze(text))
	}
	return said
}

func isAddress(text string) bool { return strings.Contains(text, "/") && !strings.Contains(text, " ") }
