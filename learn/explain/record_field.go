package explain

import (
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// asRecordField explains a field that a write sends back as it had read it. It is bound even if it never varied,
// since the write would otherwise give every record the recorded one's value.
func asRecordField(in Situation, s decode.Sample) (Explanation, bool) {
	if s.Place != decode.InJSON || len(s.Escapes) > 0 || in.Surveying {
		return Explanation{}, false
	}
	for record := range in.RecordsBefore(s.Series) {
		selectors := slices.DeleteFunc(locate.SelectorsFor(record, s), func(from skill.Selector) bool {
			isSameField := from.In == skill.JSON && decode.LastKey(from.Path) == s.Name && from.Pattern+from.Param == ""
			return !isSameField || from.Rows != "" && !locate.PicksByInput(from)
		})
		if from, ok := in.firstThatGives(s, record, selectors); ok {
			kept := Need{Kind: NeedsBinding, Sample: s, Producer: record, From: from}
			return kept.explained("the write sends a record back, and an earlier response gave this field of it"), true
		}
	}
	return Explanation{}, false
}

// RecordsBefore yields the earlier reads of what a write replaces: those of its own address and, for a PUT,
// then those of the list that the address lies under.
func (in Situation) RecordsBefore(write decode.Series) iter.Seq[decode.Series] {
	c := write[0]
	path := strings.TrimSuffix(c.Address().Path, "/")
	// A POST to a list's own address adds to it, so a POST counts only if its address names one record.
	namesRecord := len(c.IDSegments()) > 0 || slices.ContainsFunc(c.Segments(), func(s decode.Slot) bool {
		return c.Example.Mask(s.Value) != strings.ToLower(s.Value)
	})
	replaces := c.Method == http.MethodPut || c.Method == http.MethodPatch || c.Method == http.MethodPost && namesRecord
	readsAt := func(path string) iter.Seq[decode.Series] {
		return in.producers(decode.Sample{Series: write}, func(read *decode.Call) bool {
			isData := read.Method == http.MethodGet && read.Doc.Format() != skill.HTML
			root, _ := read.Doc.Data(skill.JSON)
			isAddedTo := c.Method == http.MethodPost && extract.TypeOf(root) == skill.TypeArray
			return isData && !isAddedTo && strings.TrimSuffix(read.Address().Path, "/") == path
		})
	}
	if !c.Writes || !replaces {
		return slices.Values([]decode.Series(nil))
	}
	records := slices.SortedFunc(readsAt(path), latestFirst)
	if parent := strings.LastIndex(path, "/"); c.Method == http.MethodPut && parent > 0 {
		records = slices.AppendSeq(records, readsAt(path[:parent]))
	}
	return slices.Values(records)
}

// fieldNamed selects the outermost field of a name in a JSON record.
func fieldNamed(record *decode.Call, name string) (from skill.Selector, found bool) {
	root, _ := record.Doc.Data(skill.JSON)
	extract.Walk(root, "", func(path string, _ any) {
		isOuter := !found || len(path) < len(from.Path)
		if decode.LastKey(path) == name && !strings.Contains(path, "/*") && record.Example.IsShape(path) && isOuter {
			from, found = skill.Selector{In: skill.JSON, Path: path}, true
		}
	})
	return from, found
}
