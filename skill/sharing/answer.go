package sharing

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
)

// An outcome's parts and likeness hold text from the recorded answers. It is assessed as the names of fields are,
// and an entry with any text that is withheld is left out: the skill works without it.

func partTexts(part skill.Part) []string { return append(classNames(part.At), part.Name, part.Label) }

func classNames(kinds string) (names []string) {
	namesInPath(skill.HTML, kinds, func(name string) string {
		names = append(names, name)
		return name
	})
	return names
}

func markerTexts(marker skill.Marker) []string {
	if isFlag(marker.Equals) || marker.Equals == "200" {
		return skill.PointerKeys(marker.Path)
	}
	return append(skill.PointerKeys(marker.Path), marker.Equals)
}

func keyTexts(key skill.Key) []string { return append(skill.PointerKeys(key.Path), key.Label) }

func addressTexts(endsAt string) []string {
	if endsAt == skill.AskedAddress {
		return nil
	}
	return strings.Split(endsAt, "/")
}

// answerTexts returns all the recorded text in an outcome's parts and likeness.
func answerTexts(o skill.Outcome) []string {
	texts := MarkupNames(o)
	for _, part := range o.Parts {
		texts = append(texts, partTexts(part)...)
	}
	for _, marker := range o.Like.Markers {
		texts = append(texts, markerTexts(marker)...)
	}
	for _, key := range o.Like.Keys {
		texts = append(texts, keyTexts(key)...)
	}
	return append(texts, addressTexts(o.Like.EndsAt)...)
}

// MarkupNames returns the names in an outcome's parts and likeness that come from the site's markup or envelope,
// and not from the text of a page.
func MarkupNames(o skill.Outcome) (names []string) {
	for _, part := range o.Parts {
		if part.Label == "" {
			names = append(names, partTexts(part)...)
		}
	}
	for _, landmark := range o.Like.Landmarks {
		names = append(names, classNames(landmark)...)
	}
	for _, marker := range o.Like.Markers {
		if marker.Strict {
			names = append(names, markerTexts(marker)...)
		}
	}
	return names
}

func (c classification) dropWithheldAnswerTexts(o *skill.Outcome) {
	anyWithheld := func(texts []string) bool {
		return slices.ContainsFunc(texts, func(text string) bool {
			return c.withheld[skill.Constant{Place: skill.InField, Value: text}] != ""
		})
	}
	o.Parts = slices.DeleteFunc(o.Parts, func(part skill.Part) bool {
		if !anyWithheld(partTexts(part)) {
			return false
		}
		o.Fields = slices.DeleteFunc(o.Fields, func(field skill.Field) bool { return field.IsOf(part) })
		return true
	})
	like := &o.Like
	like.Markers = slices.DeleteFunc(like.Markers, func(marker skill.Marker) bool { return anyWithheld(markerTexts(marker)) })
	like.Keys = slices.DeleteFunc(like.Keys, func(key skill.Key) bool { return anyWithheld(keyTexts(key)) })
	like.Landmarks = slices.DeleteFunc(like.Landmarks, func(kind string) bool { return anyWithheld(classNames(kind)) })
	if anyWithheld(addressTexts(like.EndsAt)) {
		like.EndsAt = strings.Repeat("/*", strings.Count(like.EndsAt, "/"))
	}
}
