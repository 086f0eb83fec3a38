package provenance

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
)

// Programs are the script files that a site gives to anybody.
type Programs []string

var (
	plainWord = lazyregexp.New(`^[A-Za-z][A-Za-z_-]+$`)
	// listItem matches the text before a string that is an item of a list, or a member of an object that is one.
	listItem = lazyregexp.New("(\\[|[\"'`}\\]]\\s*,)\\s*(\\{[^{}]*|[\"'`][^\"'`]*)$")
)

// contextBytes is how far back the start of a list's item is looked for.
const contextBytes = 300

// writes reports whether a program has a constant of the skill as the request has it: under its parameter's name, or
// after the path's previous segment. An item of a list does not count, since a list of all towns includes the user's own.
func (p Programs) writes(s *skill.Skill, c skill.Constant) bool {
	if !plainWord().MatchString(c.Value) {
		return false
	}
	var spellings []string
	if c.Place == skill.InPath {
		for _, previous := range segmentsBefore(s, c.Value) {
			spellings = append(spellings, regexp.QuoteMeta(previous)+"/"+c.Value+"[/?\"'`]")
		}
	} else if c.Name != "" {
		spellings = append(spellings, regexp.QuoteMeta(c.Name)+`(\s*[:=]\s*\\?["']|=)`+c.Value+`[\\"'&]`)
	}
	return slices.ContainsFunc(spellings, func(spelling string) bool {
		pattern, err := regexp.Compile(spelling)
		return err == nil && slices.ContainsFunc(p, func(program string) bool { return hasOutsideLists(program, pattern) })
	})
}

func segmentsBefore(s *skill.Skill, segment string) (previous []string) {
	for _, step := range s.Requests() {
		segments := strings.Split(step.Path, "/")
		if at := slices.Index(segments, segment); at > 0 && segments[at-1] != "" {
			previous = append(previous, segments[at-1])
		}
	}
	return previous
}

func hasOutsideLists(program string, pattern *regexp.Regexp) bool {
	const mostPlaces = 200
	return slices.ContainsFunc(pattern.FindAllStringIndex(program, mostPlaces), func(at []int) bool {
		before := program[max(0, at[0]-contextBytes):at[0]]
		return !endsInName().MatchString(before) && !listItem().MatchString(before)
	})
}

var endsInName = lazyregexp.New(`[\w-]$`)
