package rows

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A node is a JSON value, with its place in the result's bytes so that it can be copied unchanged.
type node struct {
	kind jsontext.Kind
	// text is a string's content, or a number or boolean as written.
	text       string
	key        string
	children   []node
	start, end int
}

func parse(data []byte) (*node, error) {
	decoder := jsontext.NewDecoder(bytes.NewReader(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	root, err := readNode(decoder, data)
	if err != nil {
		return nil, fmt.Errorf("the result is not JSON: %w", err)
	}
	return &root, nil
}

func readNode(decoder *jsontext.Decoder, data []byte) (n node, _ error) {
	rest := data[decoder.InputOffset():]
	n.start = len(data) - len(bytes.TrimLeft(rest, ",: \t\r\n"))
	token, err := decoder.ReadToken()
	if err != nil {
		return n, err
	}
	switch n.kind = token.Kind(); n.kind {
	case 'n':
	case '[', '{':
		for decoder.PeekKind() != ']' && decoder.PeekKind() != '}' {
			var key string
			if n.kind == '{' {
				if token, err = decoder.ReadToken(); err != nil {
					return n, err
				}
				key = token.String()
			}
			child, err := readNode(decoder, data)
			if err != nil {
				return n, err
			}
			child.key = key
			n.children = append(n.children, child)
		}
		_, err = decoder.ReadToken()
	default:
		n.text = token.String()
	}
	n.end = int(decoder.InputOffset())
	return n, err
}

func (n *node) isScalar() bool { return n.kind != '[' && n.kind != '{' }

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// leaves visits each plain value under its name, which is its keys joined by dots. It looks into lists if asked to.
func (n *node) leaves(path string, throughLists bool, visit func(name string, value *node)) {
	if n.isScalar() || len(n.children) == 0 && throughLists {
		visit(path, n)
		return
	}
	for i := range n.children {
		switch child := &n.children[i]; {
		case n.kind == '{':
			child.leaves(join(path, child.key), throughLists, visit)
		case throughLists:
			child.leaves(path, true, visit)
		}
	}
}

// A table is some rows, with the values of their fields.
type table struct {
	// list is the JSON list that holds the rows, and path its name. list is nil if the rows are whole results.
	list *node
	path string
	// within is set for a list inside the only row of another list.
	within bool
	rows   []map[string][]*node
	// fields has the names that any row has, in the order first seen.
	fields []string
	known  map[string]bool
}

// plainValueField names the value of a row that is only a text or a number.
const plainValueField = "value"

// add appends a row. columns names the cells of a row that is itself a list.
func (t *table) add(row *node, columns []string, throughLists bool) {
	values := map[string][]*node{}
	visit := func(name string, value *node) {
		if name == "" {
			name = plainValueField
		}
		if values[name] = append(values[name], value); !t.known[name] {
			if t.known == nil {
				t.known = map[string]bool{}
			}
			t.known[name], t.fields = true, append(t.fields, name)
		}
	}
	if row.kind != '[' && row.kind != 'n' {
		row.leaves("", throughLists, visit)
	}
	for i := 0; row.kind == '[' && throughLists && i < len(row.children); i++ {
		name := strconv.Itoa(i + 1)
		if len(columns) == len(row.children) {
			name = columns[i]
		}
		row.children[i].leaves(name, true, visit)
	}
	t.rows = append(t.rows, values)
}

// field returns the row's own name for a field that the caller named with or without the list's path. Letter case
// counts only if it tells two fields apart.
func (t *table) field(name string) (string, bool) {
	names := []string{name}
	if inRow, ok := strings.CutPrefix(name, t.path+"."); ok && t.path != "" {
		names = []string{inRow, name}
	} else if name == t.path {
		names = append(names, plainValueField)
	}
	if at := slices.IndexFunc(names, func(name string) bool { return t.known[name] }); at >= 0 {
		return names[at], true
	}
	alike := slices.DeleteFunc(slices.Clone(t.fields), func(field string) bool { return !strings.EqualFold(field, names[0]) })
	if len(alike) != 1 {
		return "", false
	}
	return alike[0], true
}

func (t *table) hasAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		_, has := t.field(name)
		return !has
	})
}

func (t *table) hasRecords() bool { return len(t.rows) > 0 && !t.list.children[0].isScalar() }

// A document is a result: its lists, and its values outside any list as one row.
type document struct {
	lists []*table
	top   *table
}

// topPath may stand before a field that is outside every list, to tell it from a row's field of the same name.
const topPath = "$"

// maxNestedLists bounds how often the same values are read, as rows of lists inside one another.
const maxNestedLists = 3

func read(result []byte) (*document, error) {
	root, err := parse(result)
	if err != nil {
		return nil, err
	}
	d := &document{top: &table{path: topPath}}
	d.top.add(root, nil, false)
	d.findLists(root, "", nil, 0)
	return d, nil
}

func (d *document) findLists(n *node, path string, columns []string, nesting int) {
	if n.kind == '{' {
		columns = columnsIn(n)
		for i := range n.children {
			d.findLists(&n.children[i], join(path, n.children[i].key), columns, nesting)
		}
	}
	if n.kind != '[' {
		return
	}
	t := &table{list: n, path: path, within: nesting > 0}
	for i := range n.children {
		t.add(&n.children[i], columns, true)
	}
	d.lists = append(d.lists, t)
	// Some sites wrap their answer in a list of one, as in {"results": [{"hits": [...]}]}.
	if len(n.children) == 1 && n.children[0].kind == '{' && nesting < maxNestedLists {
		d.findLists(&n.children[0], path, nil, nesting+1)
	}
}

// columnsIn returns the headings of an object such as {"columns": ["id"], "rows": [[1], [2]]}.
func columnsIn(object *node) (names []string) {
	for _, member := range object.children {
		isHeadings := slices.Contains([]string{"columns", "cols", "headers", "fields"}, member.key)
		if isHeadings && member.kind == '[' && !slices.ContainsFunc(member.children, func(n node) bool { return n.kind != '"' }) {
			for _, heading := range member.children {
				names = append(names, heading.text)
			}
			break
		}
	}
	return names
}

// listsWith returns the lists whose rows have all the fields. One inside another counts only if no outer one has them.
func (d *document) listsWith(names []string) []*table {
	found := slices.DeleteFunc(slices.Clone(d.lists), func(t *table) bool { return !t.hasAll(names) })
	if outer := slices.DeleteFunc(slices.Clone(found), func(t *table) bool { return t.within }); len(outer) > 0 {
		return outer
	}
	return found
}

// emptyListFor returns the list that would have had a field, if it had any rows. A misspelt field must not pass for a
// search that found nothing, so an empty list beside one with records is taken only if the field names it.
func (d *document) emptyListFor(name string) *table {
	othersHaveRecords := slices.ContainsFunc(d.lists, (*table).hasRecords)
	for _, t := range d.lists {
		if len(t.rows) == 0 && (!othersHaveRecords || strings.HasPrefix(name, t.path+".")) {
			return t
		}
	}
	return nil
}

const maxListedFields = 60

// fieldList names the fields for an error's message.
func (d *document) fieldList() string {
	var names []string
	for _, t := range d.lists {
		for _, field := range t.fields {
			if !t.within {
				names = append(names, join(t.path, field))
			}
		}
	}
	return listOf(append(names, d.top.fields...))
}

func listOf(names []string) string {
	var text []string
	for _, name := range names[:min(len(names), maxListedFields)] {
		text = append(text, fmt.Sprintf("%.80s", name))
	}
	if len(names) > maxListedFields {
		text = append(text, fmt.Sprintf("and %d more", len(names)-maxListedFields))
	}
	if len(text) == 0 {
		return "none"
	}
	return strings.Join(text, ", ")
}

func (d *document) unknownField(names []string) error {
	for _, name := range names {
		if _, onTop := d.top.field(name); !onTop && len(d.listsWith([]string{name})) == 0 {
			return fmt.Errorf("the result has no field %q. Its fields are: %s", name, d.fieldList())
		}
	}
	return fmt.Errorf("the fields %q are not in the same rows. The result's fields are: %s", names, d.fieldList())
}

func ambiguousField(name string, tables []*table) error {
	var full []string
	for _, t := range tables {
		field, _ := t.field(name)
		full = append(full, join(t.path, field))
	}
	return fmt.Errorf("the field %q is ambiguous. Name one of: %s", name, listOf(full))
}
