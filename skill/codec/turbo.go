package codec

import (
	"encoding/json"
	"strconv"
	"strings"
)

const turboInPage = "Context.streamController.enqueue("

// isTurboStream recognises the data of React Router and Remix, alone or in a page's scripts.
func isTurboStream(s Source) bool {
	return strings.HasPrefix(s.Text, `[{"_1":`) || s.Page != nil && strings.Contains(s.Text, turboInPage)
}

// decodeTurboStream reads version 2 of turbo-stream. Each line after the first settles a promise, as in P3:[...],
// and adds its values to the table.
func decodeTurboStream(s Source) (any, error) {
	stream := s.Text
	if s.Page != nil {
		var pieces strings.Builder
		eachArgument(s.Page, turboInPage, func(argument any) { pieces.WriteString(scalarText(argument)) })
		stream = pieces.String()
	}
	t := &table{expansion: s.expansion(len(stream)), open: map[int]bool{}}
	// The root is the promise with no id.
	settled := map[string]any{}
	for line := range strings.Lines(stream) {
		label := ""
		if len(settled) > 0 {
			label, line, _ = strings.Cut(line, ":")
		}
		if strings.TrimSpace(line) == "" {
			continue
		}
		value := t.parse(line)
		if t.err != nil {
			return nil, t.err
		}
		settled[label] = value
		if values, ok := value.([]any); ok {
			settled[label] = json.Number(strconv.Itoa(len(t.values)))
			t.values = append(t.values, values...)
		}
	}
	t.key = func(t *table, key string) string { return scalarText(t.at(json.Number(strings.TrimPrefix(key, "_")))) }
	t.tagged = func(t *table, tag string, arguments []any) any {
		if tag != "P" {
			return turboTagged(t, tag, arguments)
		}
		id := scalarText(item(arguments, 0))
		if _, rejected := settled["E"+id]; rejected {
			t.fail(ErrReported)
		}
		return t.at(settled["P"+id])
	}
	root := t.at(settled[""])
	if routeFailed(root) {
		t.fail(ErrReported)
	}
	return t.result(root)
}

func turboTagged(t *table, tag string, arguments []any) any {
	switch tag {
	case "D":
		return dateText(t.literal(arguments))
	case "B", "U", "R", "Y", "E":
		return t.literal(arguments)
	case "S":
		return t.list(arguments)
	case "M":
		return t.entries(arguments)
	case "N":
		t.spend(ownBytes(item(arguments, 0)))
		return t.object(item(arguments, 0))
	default:
		// Z repeats an earlier value, and a plugin's type wraps one.
		if len(arguments) == 0 {
			return nil
		}
		return t.at(arguments[0])
	}
}

// routeFailed reports whether an action or a route's loader threw, or a loader redirected.
func routeFailed(root any) bool {
	routes, _ := root.(map[string]any)
	if has(root, "error") || has(root, "SingleFetchRedirect") || has(root, "loaderData") && routes["errors"] != nil {
		return true
	}
	for name, result := range routes {
		isRoute := name != "data" && name != "actionData" && name != "loaderData"
		if isRoute && (has(result, "error") || has(result, "redirect")) {
			return true
		}
	}
	return false
}
