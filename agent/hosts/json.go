package hosts

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonSettings is JSON that may have comments and trailing commas. Edits are
// cuts and insertions at the parser's offsets, so no other byte changes.
type jsonSettings struct {
	section string
	// transport is the entry's "type", for the hosts that take one.
	transport string
}

// A jsonTree holds nil for a part that the file lacks.
type jsonTree struct{ root, section, entry *hujson.Value }

func (f jsonSettings) parse(text string) (tree jsonTree, _ error) {
	// The parser needs a line break after a comment on the last line.
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return tree, fmt.Errorf("it is not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return tree, errors.New("it is not a JSON object")
	}
	tree.root = &root
	if tree.section, err = member(tree.root, f.section); tree.section != nil && err == nil {
		tree.entry, err = member(tree.section, serverName)
	}
	return tree, err
}

func members(object *hujson.Value) []hujson.ObjectMember {
	if o, ok := object.Value.(*hujson.Object); ok {
		return o.Members
	}
	return nil
}

func member(object *hujson.Value, name string) (found *hujson.Value, _ error) {
	for _, m := range members(object) {
		if literal, _ := m.Name.Value.(hujson.Literal); literal.String() != name {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("it has %q twice", name)
		}
		found = &m.Value
	}
	return found, nil
}

func (f jsonSettings) read(text string) (contents, error) {
	if isBlank(text) {
		text = "{}"
	}
	tree, err := f.parse(text)
	if err != nil {
		return contents{}, err
	}
	commented := tree.entry != nil && !(hujson.Value{Value: tree.entry.Value}).IsStandard()
	tree.root.Standardize()
	var settings map[string]any
	if err := json.Unmarshal(tree.root.Pack(), &settings); err != nil {
		return contents{}, fmt.Errorf("it is not valid JSON: %w", err)
	}
	return split(settings, f.section, commented)
}

func (f jsonSettings) add(text string, server Server, made *scaffold) (string, error) {
	if isBlank(text) {
		text, made.Root = text+"{}"+lineEnding(text), true
	}
	tree, err := f.parse(text)
	if err != nil {
		return "", err
	}
	var value any = struct {
		Type string `json:"type,omitempty"`
		Server
	}{f.transport, server}
	object, name := tree.section, serverName
	if object == nil {
		object, name, value, made.Section = tree.root, f.section, map[string]any{serverName: value}, true
	}
	step := "  "
	if first := members(tree.root); len(first) > 0 {
		step = cmp.Or(indentAt(text, first[0].Name.StartOffset), step)
	}
	outer, others, newline := indentAt(text, object.StartOffset), members(object), lineEnding(text)
	encoded, err := json.MarshalIndent(value, outer+step, step)
	if err != nil {
		return "", err
	}
	added := strings.ReplaceAll(fmt.Sprintf("\n%s%q: %s", outer+step, name, encoded), "\n", newline)

	// The new member goes last, after any comment that follows the previous member.
	brace := object.EndOffset - 1
	end := len(strings.TrimRight(text[:brace], whiteSpace))
	switch {
	case end == object.StartOffset+1:
		made.Space = text[end:brace]
		return text[:end] + added + newline + outer + text[brace:], nil
	case len(others) == 0:
		return text[:end] + added + text[end:], nil
	case commaAfter(others[len(others)-1].Value) >= 0:
		return text[:end] + added + "," + text[end:], nil
	default:
		last := others[len(others)-1].Value.EndOffset
		return text[:last] + "," + text[last:end] + added + text[end:], nil
	}
}

// commaAfter returns the offset of an object's trailing comma, given its last value, or -1.
func commaAfter(last hujson.Value) int {
	if last.AfterExtra == nil {
		return -1
	}
	return last.EndOffset + len(last.AfterExtra)
}

func indentAt(text string, offset int) string {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (f jsonSettings) remove(text string, made scaffold) (string, error) {
	tree, err := f.parse(text)
	if err != nil {
		return "", err
	}
	text = cutMember(text, tree.section, tree.entry, made.Space)
	if tree, err = f.parse(text); err != nil {
		return "", errUnsafe
	}
	if made.Section && isBlank(text[tree.section.StartOffset+1:tree.section.EndOffset-1]) {
		text = cutMember(text, tree.root, tree.section, made.Space)
	}
	if made.Root && strings.Trim(text, whiteSpace) == "{}" {
		text, _, _ = strings.Cut(text, "{")
	}
	return text, nil
}

// cutMember removes one member and one comma, and leaves the comments around them.
func cutMember(text string, object, value *hujson.Value, space string) string {
	all, i := members(object), 0
	for all[i].Value.StartOffset != value.StartOffset {
		i++
	}
	before, after := text[:all[i].Name.StartOffset], text[value.EndOffset:]
	if comma := len(value.AfterExtra); i < len(all)-1 || commaAfter(*value) >= 0 {
		after = after[:comma] + after[comma+1:]
	} else if i > 0 {
		comma = all[i-1].Value.EndOffset + len(all[i-1].Value.AfterExtra)
		before = before[:comma] + before[comma+1:]
	}
	// The line break before the member is kept if it ends a // comment.
	if line, _, _ := strings.Cut(after, "\n"); isBlank(line) || !strings.Contains(string(all[i].Name.BeforeExtra), "//") {
		before = strings.TrimRight(before, whiteSpace)
	}
	if rest := strings.TrimLeft(after, whiteSpace); len(before) == object.StartOffset+1 && strings.HasPrefix(rest, "}") {
		return before + space + rest
	}
	return before + after
}
