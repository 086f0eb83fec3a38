package readback

import (
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// An Adapted plan shows a write whose values somebody other than its publisher chose.
type Adapted struct {
	Plan
	// WriteInputs are the write's. A given text that is to be read back stands there as a fresh placeholder.
	WriteInputs map[string]string
	// Texts holds those texts, by placeholder. Unlike a fresh value, one may have been on the site before.
	Texts map[string]string
}

// Adapt returns p for a write that takes the given inputs in place of the probe's. Wherever p repeats a value of the
// probe, such as a project's name, it gets the given one. ok is false if p cannot show that write, as when it is about
// another record than the one that the setup makes.
func (p Plan) Adapt(probe, given map[string]string) (a Adapted, ok bool) {
	a = Adapted{Plan: p, WriteInputs: map[string]string{}, Texts: map[string]string{}}
	maps.Copy(a.WriteInputs, given)
	replacements := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(probe)) {
		old := probe[name]
		value, isGiven := given[name]
		switch alone := map[string]string{name: old}; {
		case !isGiven && placeholder().MatchString(old):
			a.WriteInputs[name] = old
		case !isGiven || value == old:
		case p.NamesRecord(alone), value == "" && len(FreshIn(alone)) > 0:
			return a, false
		case len(FreshIn(alone)) > 0 && len(FreshIn(map[string]string{name: value})) == 0:
			standIn := freshPrefix + ":given_" + strconv.Itoa(len(a.Texts)) + "}"
			a.Texts[standIn], a.WriteInputs[name], replacements[old] = value, standIn, standIn
		default:
			replacements[old] = value
		}
	}
	a.Inputs, a.SetupInputs = replaceValues(p.Inputs, replacements), replaceValues(p.SetupInputs, replacements)
	a.Page = replaceInPage(p.Page, replacements)
	return a, a.Check(a.WriteInputs) == nil
}

func replaceValues(inputs, replacements map[string]string) map[string]string {
	replaced := maps.Clone(inputs)
	for name, old := range inputs {
		if value, found := replacements[old]; found {
			replaced[name] = value
		}
	}
	return replaced
}

var pagePart = lazyregexp.New(`[/=][^/?&=]+`)

// replaceInPage replaces whole segments of the path, and whole values of the query.
func replaceInPage(page string, replacements map[string]string) string {
	return pagePart().ReplaceAllStringFunc(page, func(part string) string {
		escape, unescape := url.PathEscape, url.PathUnescape
		if part[0] == '=' {
			escape, unescape = url.QueryEscape, url.QueryUnescape
		}
		old, err := unescape(part[1:])
		if value, found := replacements[old]; found && err == nil {
			return part[:1] + escape(value)
		}
		return part
	})
}
