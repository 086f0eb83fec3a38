package plan

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/changes"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/amend"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// An amendment is a write that sends back a document with lists in it. A template has no place for the further items
// that another record has, so the skill reads the document and sends it back with only the change.
type amendment struct {
	read decode.Series
	// document finds what is sent back, and part the record that changes. They may be the same.
	document, part skill.Selector
	changes        []changes.Change
}

// findAmendment returns nil unless one way of reading the document, and one change, fit every recording.
func findAmendment(write decode.Series) *amendment {
	sent := make([]any, len(write))
	for i, c := range write {
		sent[i], _ = amend.Decode(c.JSONBody()) // Any other body is nil, and has no list.
	}
	if !hasList(sent[0]) {
		return nil
	}
	for read := range newPlan(write).RecordsBefore(write) {
		root, _ := read[0].Doc.Data(skill.JSON)
		document, path := mostAlike(root, sent[0])
		for _, from := range selectorsOf(read[0].Example, path, document) {
			if a := (&amendment{read: read, document: from, part: from}); a.compare(sent) && a.findPart(path) {
				return a
			}
		}
	}
	return nil
}

func hasList(value any) (found bool) {
	extract.Walk(value, "", func(_ string, node any) { found = found || extract.TypeOf(node) == skill.TypeArray })
	return found
}

// mostAlike returns the object of a response that has at least half of what was sent. A list is compared with the top.
func mostAlike(root, sent any) (document any, path string) {
	members, isObject := sent.(map[string]any)
	if !isObject {
		return root, ""
	}
	most := (len(members)+1)/2 - 1
	extract.Walk(root, "", func(at string, node any) {
		if shared := changes.Shared(node, sent); shared > max(most, 0) || at == "" && hasSameKeys(node, members) {
			most, document, path = max(most, shared), node, at
		}
	})
	return document, path
}

func hasSameKeys(node any, members map[string]any) bool {
	object, _ := node.(map[string]any)
	for key := range members {
		if _, has := object[key]; !has {
			return false
		}
	}
	return len(object) == len(members)
}

// selectorsOf proposes selectors for an object at a path. A row must be picked by an input.
func selectorsOf(t *decode.Example, path string, node any) (proposed []skill.Selector) {
	switch {
	case node == nil || !t.IsShape(path):
	case !strings.Contains(path, "/*"):
		proposed = append(proposed, skill.Selector{In: skill.JSON, Path: path, Whole: true})
	case strings.HasSuffix(path, "/*"):
		for _, match := range locate.MatchesIn(t, extract.Node{Value: node}) {
			proposed = append(proposed, skill.Selector{In: skill.JSON, Rows: path, Where: []skill.Match{match}, Whole: true})
		}
	}
	return proposed[:min(len(proposed), locate.MaxSelectors)]
}

// found returns the one value that a selector finds in a recording's read, or nil.
func (a *amendment) found(recording int, from skill.Selector) any {
	c := a.read[recording]
	found, _ := c.Doc.Values(from, c.Example.Lookup()) // A selector that fails finds nothing.
	if len(found) != 1 {
		return nil
	}
	value, _ := amend.Decode(found[0].Value) // A whole value is JSON.
	return value
}

// compare finds each recording's change, and reports whether they are the same change but for its values.
func (a *amendment) compare(sent []any) bool {
	for i, c := range a.read {
		old := a.found(i, a.document)
		change, ok := changes.Between(old, sent[i])
		a.changes = append(a.changes, change)
		if old == nil || !ok || change.Rows != a.changes[0].Rows || outline(change.Patch) != outline(a.changes[0].Patch) ||
			slices.ContainsFunc(change.Set, func(m changes.Member) bool { return dependsOnOld(c.Example, m) }) {
			return false
		}
	}
	return len(a.read) > 1 || !hasOwnNumber(a.read[0].Example, a.changes[0].Patch)
}

// hasOwnNumber finds a number that nobody typed, such as a new item's position. One recording cannot show it constant.
func hasOwnNumber(t *decode.Example, patch any) (found bool) {
	extract.Walk(patch, "", func(_ string, node any) {
		text, _ := extract.Scalar(node)
		found = found || extract.TypeOf(node) == skill.TypeNumber && text != "0" && !isInput(t, text)
	})
	return found
}

func isInput(t *decode.Example, text string) bool {
	return slices.Contains(slices.Collect(maps.Values(t.Inputs)), text)
}

func outline(patch any) string {
	var paths []string
	extract.Walk(patch, "", func(path string, _ any) { paths = append(paths, path) })
	slices.Sort(paths)
	return strings.Join(paths, " ")
}

// dependsOnOld reports whether the page may have made a member's value from the old one: a count that went up, an
// edited text, or a text in a member that another record may already have.
func dependsOnOld(t *decode.Example, m changes.Member) bool {
	old, _ := extract.Scalar(m.Old)
	now, _ := extract.Scalar(m.New)
	if _, at := decode.ReadTime(now); !at.IsZero() {
		return false
	}
	if extract.TypeOf(m.New) == skill.TypeNumber {
		return !isInput(t, now)
	}
	return keepsSomeOf(t, old, now) || !m.Existed && holdsInput(t, now)
}

func holdsInput(t *decode.Example, text string) bool { return t.Mask(text) != strings.ToLower(text) }

// findPart looks for the input that picks the changed row, if the change is in one.
func (a *amendment) findPart(documentPath string) bool {
	first := a.changes[0]
	if first.Row == nil {
		return true
	}
	for _, a.part = range selectorsOf(a.read[0].Example, documentPath+first.Rows, first.Row) {
		picks := true
		for i, change := range a.changes {
			picks = picks && amend.Text(a.found(i, a.part)) == amend.Text(change.Row)
		}
		if picks {
			return true
		}
	}
	return false
}

// narrow leaves only the change in each of the write's calls, for the explainers.
func (a *amendment) narrow(write decode.Series) {
	for i, c := range write {
		c.NarrowBody(amend.Text(a.changes[i].Patch))
	}
}

// sendBack has the write's step send its change inside the document as it then is.
func (p *plan) sendBack(a *amendment, write decode.Series) {
	bind := func(name string, from skill.Selector) string {
		named := decode.Sample{Slot: decode.Slot{Name: name}, Series: write}
		return template.Ref{Scope: template.Bind, Name: p.binding(named, a.read, from)}.String()
	}
	body := p.add(write).Body
	body.Amends = bind("document", a.document)
	if a.changes[0].Row != nil {
		body.At = bind("record", a.part)
	}
	p.reasons.step(a.read, "the write sends its document back, with only the change that the recordings made")
	for _, m := range a.changes[0].Set {
		// The recordings do not show whether the user would have kept a text that was there.
		if now, isText := m.New.(string); isText && holdsInput(write[0].Example, now) && a.wasAlwaysEmpty(m.Key) {
			empty := a.part
			empty.Pattern = `"` + regexp.QuoteMeta(m.Key) + `":(""|null)`
			p.require(a.read, empty)
		}
	}
}

func (a *amendment) wasAlwaysEmpty(key string) bool {
	return !slices.ContainsFunc(a.changes, func(change changes.Change) bool {
		return slices.ContainsFunc(change.Set, func(m changes.Member) bool { return m.Key == key && m.Old != nil && m.Old != "" })
	})
}
