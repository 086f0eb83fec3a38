package teach

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

const nothingChanged = "Nothing changed in the page's text or controls."

var firstRef = lazyregexp.New(`^\[?(e\d+) `)

// changesBetween describes how one snapshot became another, a line at a time: "+" is new, "~" takes the place of the
// line that began with the same ref, and "-" has gone. "after e7:" says where new lines stand.
func changesBetween(before, after string) string {
	if before == after {
		return nothingChanged
	}
	var out, gone []string
	anchor := ""
	for _, edit := range diffLines(before, after) {
		switch edit.kind {
		case diffmatchpatch.DiffDelete:
			gone = edit.lines
		case diffmatchpatch.DiffInsert:
			out, gone = append(out, replacement(gone, edit.lines, anchor)...), nil
		default:
			out, gone = append(out, removal(gone)...), nil
			for _, line := range edit.lines {
				anchor = cmp.Or(refOf(line), anchor)
			}
		}
	}
	return strings.Join(append(out, removal(gone)...), "\n")
}

func refOf(line string) string {
	if match := firstRef().FindStringSubmatch(line); match != nil {
		return match[1]
	}
	return ""
}

func replacement(gone, added []string, anchor string) []string {
	// One element may have several lines, so they are counted.
	old := map[string]int{}
	for _, line := range gone {
		old[refOf(line)]++
	}
	var lines []string
	for i, line := range added {
		if ref := refOf(line); ref != "" && old[ref] > 0 {
			old[ref]--
			lines = append(lines, "~ "+line)
			continue
		}
		if i == 0 && anchor != "" {
			lines = append(lines, "after "+anchor+":")
		}
		lines = append(lines, "+ "+line)
	}
	var unreplaced []string
	for _, line := range gone {
		if old[refOf(line)] > 0 {
			old[refOf(line)]--
			unreplaced = append(unreplaced, line)
		}
	}
	return append(removal(unreplaced), lines...)
}

// removal is brief, since the caller has seen these lines and cannot use them any more.
func removal(gone []string) (lines []string) {
	const maxLines, maxLineBytes = 3, 60
	for i, line := range gone {
		switch {
		case len(gone) <= maxLines || i == 0 || i == len(gone)-1:
			lines = append(lines, "- "+abridge(line, maxLineBytes))
		case i == 1:
			lines = append(lines, fmt.Sprintf("- (%d more lines)", len(gone)-2))
		}
	}
	return lines
}

type lineEdit struct {
	kind  diffmatchpatch.Operation
	lines []string
}

// diffLines gives each distinct line a character, and compares those.
func diffLines(before, after string) (edits []lineEdit) {
	// The library passes the characters through strings, so they start past the surrogates, which no string can hold.
	const first = 0xe000
	var distinct []string
	characters := map[string]rune{}
	encode := func(text string) (encoded []rune) {
		for line := range strings.Lines(text) {
			if line = strings.TrimSuffix(line, "\n"); characters[line] == 0 {
				characters[line] = rune(first + len(distinct))
				distinct = append(distinct, line)
			}
			encoded = append(encoded, characters[line])
		}
		return encoded
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 300 * time.Millisecond
	for _, diff := range differ.DiffMainRunes(encode(before), encode(after), false) {
		edit := lineEdit{kind: diff.Type}
		for _, character := range diff.Text {
			edit.lines = append(edit.lines, distinct[character-first])
		}
		edits = append(edits, edit)
	}
	return edits
}
