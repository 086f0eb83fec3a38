package agentbench

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// A line starts with the ref of the element that holds its text, unless it has only controls.
	wayfareLine  = regexp.MustCompile(`^(e\d+) (?:#+ )?`)
	wayfareGroup = regexp.MustCompile(`^<\w+>$`)
	// wayfareControl is `[e3 text "Seed" = "kale"]` or `[e4 link "Kale" /kale]`. A name may have quotes and brackets of its own.
	wayfareControl = regexp.MustCompile(`\[(e\d+) ([a-z-]+)(?: "(.*?)")?(?:\]| [^\]]*\])`)

	wayfareRoles = map[string]role{
		"link": roleLink, "button": roleButton, "select": roleDropdown, "clickable": roleMenu,
		"text": roleField, "search": roleField, "textarea": roleField, "password": roleField,
	}
)

// wayfareLines are the lines of a snapshot.
type wayfareLines []string

var (
	wayfareFirstRef = regexp.MustCompile(`^\[?(e\d+)\b`)
	wayfareAnchor   = regexp.MustCompile(`^after (e\d+):$`)
	wayfareMoreGone = regexp.MustCompile(`^- \((\d+) more lines\)$`)
)

// with returns the lines as an action's changes leave them.
func (lines wayfareLines) with(changes string) wayfareLines {
	lines = slices.Clone(lines)
	// at is where the latest change ended, and so where the next one goes on.
	at := 0
	for change := range strings.SplitSeq(changes, "\n") {
		sign, line, _ := strings.Cut(change, " ")
		switch more, _ := strconv.Atoi(submatch(wayfareMoreGone, change)); {
		case more > 0:
			lines = slices.Delete(lines, at, min(at+more, len(lines)))
		case sign == "-":
			isIt := func(old string) bool { return strings.HasPrefix(old, strings.TrimSuffix(line, "…")) }
			if gone := slices.IndexFunc(lines, isIt); gone >= 0 {
				lines, at = slices.Delete(lines, gone, gone+1), gone
			}
		case sign == "after":
			at = min(lines.indexOf(submatch(wayfareAnchor, change))+1, len(lines))
		case sign == "~":
			if at = lines.indexOf(submatch(wayfareFirstRef, line)); at < len(lines) {
				lines = slices.Delete(lines, at, at+1)
			}
			fallthrough
		case sign == "+":
			lines, at = slices.Insert(lines, at, line), at+1
		}
	}
	return lines
}

// indexOf returns the first line that starts with a ref, or the end if none does.
func (lines wayfareLines) indexOf(ref string) int {
	if at := slices.IndexFunc(lines, func(line string) bool { return submatch(wayfareFirstRef, line) == ref }); at >= 0 {
		return at
	}
	return len(lines)
}

func (lines wayfareLines) page() (p page) {
	for _, line := range lines {
		var owner string
		if start := wayfareLine.FindStringSubmatch(line); start != nil {
			owner, line = start[1], line[len(start[0]):]
		}
		if wayfareGroup.MatchString(line) {
			p = append(p, element{ref: owner, role: roleGroup})
			continue
		}
		between := wayfareControl.Split(line, -1)
		controls := wayfareControl.FindAllStringSubmatch(line, -1)
		for i, words := range between {
			if words = strings.Trim(words, " |"); words != "" {
				p = append(p, element{ref: owner, role: roleOther, text: words})
			}
			if i < len(controls) {
				c := controls[i]
				p = append(p, element{ref: c[1], role: cmp.Or(wayfareRoles[c[2]], roleOther), text: c[3]})
			}
		}
	}
	return p
}
