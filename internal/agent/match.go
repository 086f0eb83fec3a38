package agent

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// lookups are verbs that every read fits.
var lookups = strings.Fields("find search get list show look lookup fetch read check see view query retrieve tell give please")

// opposites are stop words that turn an intent round.
var opposites = strings.Fields("no not nor off on up down in out before after above below over under most few from to")

// stemsOf returns a text's words that carry meaning.
func stemsOf(text string, writes bool) (stems []string) {
	for _, word := range words.InText(strings.ToLower(strings.ReplaceAll(text, "_", " "))) {
		if !writes && slices.Contains(lookups, word) || english.IsStopWord(word) && !turns(word, writes) {
			continue
		}
		if stem := english.Stem(word, true); !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
	}
	return stems
}

// turns reports whether a stop word matters. In a read, "in", "on", "up", "to" and "from" are mostly grammar.
func turns(word string, writes bool) bool {
	return slices.Contains(opposites, word) && (writes || !slices.Contains([]string{"in", "on", "up", "to", "from"}, word))
}

func shareIn(part, whole []string) float64 {
	found := 0
	for _, stem := range part {
		if slices.Contains(whole, stem) {
			found++
		}
	}
	return float64(found) / float64(max(len(part), 1))
}

// A fit is how well an installed skill's words answer an intent.
type fit struct {
	installed
	// known is the share of the intent's words that the skill has.
	known float64
	// covered is the largest share that the intent has of its description, or of an intent that it served.
	covered float64
	exact   bool
}

// sure needs every word to be known, since the one that is not may be "delete".
func (f fit) sure() bool {
	return f.exact || f.known == 1 && (f.covered == 1 || f.covered >= 0.5 && !f.Skill.Writes())
}

func (f fit) possible() bool { return f.exact || f.known >= 0.5 }

// fitOf leaves out of the intent any word of an input's value.
func fitOf(entry installed, served []string, text string, inputs map[string]string) fit {
	s, writes := entry.Skill, entry.Skill.Writes()
	f, vocabulary := fit{installed: entry}, []string{s.Name, s.Site}
	for _, in := range s.Inputs {
		vocabulary = append(vocabulary, in.Name)
	}
	phrases := append([]string{s.Description}, served...)
	known := stemsOf(strings.Join(slices.Concat(vocabulary, phrases), " "), writes)
	values := stemsOf(strings.Join(slices.Collect(maps.Values(inputs)), " "), writes)
	asked := slices.DeleteFunc(stemsOf(text, writes), func(stem string) bool { return slices.Contains(values, stem) && !slices.Contains(known, stem) })
	f.known = shareIn(asked, known)
	for _, phrase := range phrases {
		f.exact = f.exact || words.Fold(phrase) == words.Fold(text)
		f.covered = max(f.covered, shareIn(stemsOf(phrase, writes), asked))
	}
	return f
}

// fits returns the installed skills that may serve an intent, best first. The site may be empty.
func (a *Agent) fits(text, site string, inputs map[string]string) ([]fit, error) {
	entries, err := a.allInstalled()
	var fits []fit
	for _, entry := range entries {
		if site != "" && entry.Skill.Site != site {
			continue
		}
		if f := fitOf(entry, a.usageOf(entry.Skill.ID).Intents, text, inputs); f.possible() || text == "" {
			fits = append(fits, f)
		}
	}
	slices.SortStableFunc(fits, func(a, b fit) int { return cmp.Or(cmp.Compare(b.known, a.known), cmp.Compare(b.covered, a.covered)) })
	return fits, err
}

// surest returns the sure fits that take the inputs. Those with the very same words come before all others.
func surest(fits []fit, inputs map[string]string) []fit {
	sure := slices.DeleteFunc(slices.Clone(fits), func(f fit) bool { return !f.sure() || !takes(f.Skill.Inputs, inputs) })
	for _, better := range []func(fit) bool{
		func(f fit) bool { return f.exact },
		func(f fit) bool { return f.covered == 1 },
	} {
		if slices.ContainsFunc(sure, better) {
			return slices.DeleteFunc(sure, func(f fit) bool { return !better(f) })
		}
	}
	return sure
}

func missing(inputs []skill.Input, given map[string]string) []skill.Input {
	return slices.DeleteFunc(slices.Clone(inputs), func(in skill.Input) bool {
		_, ok := given[in.Name]
		return ok || !in.Required
	})
}
