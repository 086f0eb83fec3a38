package product

import (
	"slices"
	"strings"
)

// A kind is the place in a response where a mark was found.
type kind string

const (
	generator kind = "generator" // what the page or a header says made it
	named     kind = "name"      // what the page is "powered by"
	brand     kind = "brand"     // a coined word that is both in the page's title and in its code
	title     kind = "title"     // the title of a page that is empty until its scripts run
	global    kind = "global"    // a variable that an inline script sets
	tag       kind = "tag"       // a custom element
	meta      kind = "meta"      // the name of a <meta>, or of a data attribute of <html> or <body>
	cookie    kind = "cookie"
	header    kind = "header"
	id        kind = "id"
	field     kind = "field" // the name of a form's field
	asset     kind = "asset" // the path of a script or a style, below the installation's prefix
	stack     kind = "stack" // the framework that built the whole page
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

// key is the mark's value without case and punctuation, by which marks are matched.
func (m mark) key() string { return joined(m.value) }

// isOwn reports whether the mark could belong to one product, because somebody coined a word of it.
func (m mark) isOwn() bool {
	switch m.kind {
	case generator:
		return m.key() != "" && !isCommon(m.key()) && !namesSharedThing(m.value)
	case asset:
		return rarityOf(segmentsOf(m.value)) == rare
	case named, brand, title, global, tag, meta, cookie, header, id:
		return len(ownWords(m.value)) > 0 && !namesSharedThing(m.value)
	case field:
		// A sign before an ordinary word coins it too. One underscore is the habit of frameworks, as in _method.
		hasSign := strings.HasPrefix(m.value, "@") || strings.HasPrefix(m.value, "__")
		return (hasSign || len(ownWords(m.value)) > 0) && !namesSharedThing(m.value)
	default:
		return false
	}
}

// isLong reports whether the mark is a name of several words, which is unlikely to be chosen twice.
func (m mark) isLong() bool { return len(wordsOf(m.value)) >= 3 && !namesSharedThing(m.value) }

// isPhrase reports whether the mark is a long name of ordinary words, such as "navbar-expand-toggle".
func (m mark) isPhrase() bool {
	return (m.kind == global || m.kind == tag || m.kind == id) && m.isLong() && !m.isOwn()
}
