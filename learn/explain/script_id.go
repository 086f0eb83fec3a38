package explain

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

const (
	quote = "[\"'`]"
	// code is what may lie between two strings. A minifier renames what is in it with each build.
	code      = "[^\"'`]{0,120}"
	codeReach = 200
)

var (
	builtID = lazyregexp.New(`^[\w-]{12,128}$`)
	// nameAfter is the next string, as in createServerReference("ID", a.b, void 0, a.c, "postReview").
	nameAfter = lazyregexp.New(`^` + code + quote + `([A-Za-z_]{4,60})` + quote)
	// keyBefore is an object's key, which minifiers keep, as in {searchId: "ID"}.
	keyBefore = lazyregexp.New(`[{,]\s*["']?([A-Za-z_]{4,60})["']?\s*:\s*$`)
)

// asScriptID explains an id or a key that only a script file holds. The next build of the site may change both the id
// and the file's name, so it is found again from the page, by a name that stands beside it and beside nothing like it.
func asScriptID(in Situation, s decode.Sample) (Explanation, bool) {
	c := s.Series[0]
	// A hash that is sent with its document must stay that document's.
	hashesDocument := s.Name == "sha256Hash" && c.Has("query")
	if in.Surveying || c.Hosted || hashesDocument || !builtID().MatchString(s.Value) || !decode.IsID(s.Value) {
		return Explanation{}, false
	}
	for _, pattern := range patternsFor(c.Example, s.Value) {
		compiled := regexp.MustCompile(pattern)
		isSole := s.Every(func(c *decode.Call, value string) bool { return findsOnly(c.Example.Scripts, compiled, value) })
		if !isSole {
			continue
		}
		leadsToIt := func(page *decode.Call) bool {
			if page.Writes || page.Doc.Format() != skill.HTML {
				return false
			}
			found, _ := extract.InScripts(page.Doc, compiled, page.Example.Scripts.Read) // Read never fails.
			return len(found) == 1
		}
		for page := range in.producers(s, leadsToIt) {
			if !slices.ContainsFunc(page, func(c *decode.Call) bool { return !leadsToIt(c) }) {
				from := skill.Selector{In: skill.Script, Pattern: pattern}
				return Need{Kind: NeedsBinding, Sample: s, Producer: page, From: from}.explained("a script of an earlier page holds it"), true
			}
		}
	}
	return Explanation{}, false
}

// patternsFor proposes patterns for a string of the recording's scripts, the most exact first.
func patternsFor(t *decode.Example, value string) (patterns []string) {
	before, after, found := t.Scripts.Around(value, codeReach)
	if !found {
		return nil
	}
	const slack = 2
	id := fmt.Sprintf(`%s([\w-]{%d,%d})%s`, quote, len(value)-slack, len(value)+slack, quote)
	var key, name string
	if m := keyBefore().FindStringSubmatch(before); m != nil && locate.IsSteady(t, m[1]) {
		key = `\b` + m[1] + `["']?\s*:\s*`
	}
	if m := nameAfter().FindStringSubmatch(after); m != nil && locate.IsSteady(t, m[1]) {
		name = code + quote + m[1] + quote
		patterns = append(patterns, key+id+name)
	}
	if key != "" {
		patterns = append(patterns, key+id)
	}
	return patterns
}

// findsOnly reports whether a pattern finds value, and nothing else, in all of a recording's scripts.
func findsOnly(scripts decode.Scripts, pattern *regexp.Regexp, value string) (found bool) {
	for _, text := range scripts {
		for _, match := range pattern.FindAllSubmatch(text, -1) {
			if string(match[1]) != value {
				return false
			}
			found = true
		}
	}
	return found
}
