package product

import (
	"slices"
	"strings"
)

// A kind is the place in a response where a mark was found.
type kind string

const (
	generator kind = "generator" // what the page or a header says made it
	named     kind = "name"      // what the page is "powered by", or a word that is both in its text and in its code
	title     kind = "title"     // the title of a page that is empty until its scripts run
	global    kind = "global"    // a variable that an inline script sets
	tag       kind = "tag"       // a custom element
	meta      kind = "meta"      // the name of a <meta>, or of a data attribute of <html> or <body>
	cookie    kind = "cookie"
	header    kind = "header"
	id        kind = "id"
	asset     kind = "asset" // the path of a script or a style, below the installation's prefix
)

// A mark is one of a skill.Product's Marks, taken apart.
type mark struct {
	kind  kind
	value string
}

func (m mark) String() string { return string(m.kind) + ":" + m.value }

type marks []mark

func parseMarks(texts []string) marks {
	parsed := make(marks, len(texts))
	for i, text := range texts {
		k, value, _ := strings.Cut(text, ":")
		parsed[i] = mark{kind(k), value}
	}
	return parsed
}

func (ms marks) strings() []string {
	var texts []string
	for _, m := range ms {
		texts = append(texts, m.String())
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

func (ms marks) values(kinds ...kind) (values []string) {
	for _, m := range ms {
		if slices.Contains(kinds, m.kind) {
			values = append(values, m.value)
		}
	}
	return values
}

// keys returns what in the mark belongs to one product. It is empty for a mark that any site could have.
func (m mark) keys() []string {
	if namesSharedThing(m.value) {
		return nil
	}
	own := ownWords(m.value)
	switch m.kind {
	case generator:
		if name := joined(m.value); name != "" && !isCommon(name) {
			return []string{name}
		}
	case named, title:
		if len(own) > 0 {
			return []string{joined(m.value)}
		}
	case global, id, tag:
		// Ordinary words make a name of its own when there are enough of them, as in "navbar-expand-toggle".
		if len(wordsOf(m.value)) >= 3 {
			return append(own[:min(1, len(own))], joined(m.value))
		}
		return own[:min(1, len(own))]
	case meta, cookie, header:
		return own[:min(1, len(own))]
	case asset:
		if !isConventional(segmentsOf(m.value)) {
			return []string{m.value}
		}
	}
	return nil
}

func (m mark) isOwn() bool { return len(m.keys()) > 0 }
