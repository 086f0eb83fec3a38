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

// RecordsBefore yields the earlier reads of what a write replaces: those of its own address, and then any other
// that gave the record which it sends back.
func (in Situation) RecordsBefore(write decode.Series) iter.Seq[decode.Series] {
	c := write[0]
	path := strings.TrimSuffix(c.Address().Path, "/")
	// A POST to a list's own address adds to it, so a POST counts only if its address names one record.
	namesRecord := len(c.IDSegments()) > 0 || slices.ContainsFunc(c.Segments(), func(s decode.Slot) bool {
		return c.Example.Mask(s.Value) != strings.ToLower(s.Value)
	})
	replaces := c.Method == http.MethodPut || c.Method == http.MethodPatch || c.Method == http.MethodPost && namesRecord
	readsSameAddress := func(read *decode.Call) bool {
		root, _ := read.Doc.Data(skill.JSON)
		isAddedTo := c.Method == http.MethodPost && extract.TypeOf(root) == skill.TypeArray
		isData := read.Method == http.MethodGet && read.Doc.Format() != skill.HTML
		return replaces && isData && !isAddedTo && strings.TrimSuffix(read.Address().Path, "/") == path
	}
	givesRecord := func(read *decode.Call) bool {
		row, _ := RecordIn(read, c)
		return !read.Writes && row.Value != nil
	}
	var records []decode.Series
	if c.Writes {
		records = slices.SortedFunc(in.producers(decode.Sample{Series: write}, readsSameAddress), latestFirst)
	}
	if c.Writes && len(records) == 0 && slices.ContainsFunc(c.Slots, func(s decode.Slot) bool { return s.Place == decode.InJSON }) {
		records = slices.SortedFunc(in.producers(decode.Sample{Series: write}, givesRecord), latestFirst)
	}
	return slices.Values(records)
}

// RecordIn returns the object of a response that a write sends back, and the objects at the same place, such as the
// other rows of its list. It is the one that shares most fields with the write, if that is half of the write's own.
func RecordIn(read, write *decode.Call) (record extract.Node, alike []extract.Node) {
	const fewestShared = 3
	fields := slices.DeleteFunc(slices.Clone(write.Slots), func(s decode.Slot) bool { return s.Place != decode.InJSON })
	most, place := max(fewestShared, (len(fields)+1)/2)-1, ""
	if write.Method == http.MethodPut {
		// A PUT replaces its record whatever it sends, so less evidence will do.
		most = 1
	}
	root, _ := read.Doc.Data(skill.JSON)
	objects := map[string][]extract.Node{}
	extract.Walk(root, "", func(path string, value any) {
		if extract.TypeOf(value) != skill.TypeObject {
			return
		}
		node, shared := extract.Node{Value: value}, 0
		for _, field := range fields[:min(len(fields), locate.MaxSelectors)] {
			if HasField(node, field) {
				shared++
			}
		}
		if objects[path] = append(objects[path], node); shared > most {
			most, place, record = shared, path, node
		}
	})
	return record, objects[place]
}

// HasField reports whether an object has a member with a slot's name and value.
func HasField(object extract.Node, s decode.Slot) bool {
	return slices.ContainsFunc(extract.At(object.Value, extract.Child("", s.Name)), func(member any) bool {
		text, isScalar := extract.Scalar(member)
		return isScalar && text == s.Value
	})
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
