package codec

import (
	"cmp"
	"maps"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

var devalueStart = lazyregexp.New(`^\[(\{"[^"]+":1[,}]|\[1[,\]])`)

// isSvelteKit recognises a page's __data.json, the result of a form action that is no redirect, and that of a remote
// function.
func isSvelteKit(s Source) bool {
	if s.JSON == nil && !strings.HasPrefix(s.Text, `{"type":"data"`) {
		return false
	}
	head := firstLine(s)
	members, _ := head.(map[string]any)
	switch members["type"] {
	case "data":
		return has(head, "nodes")
	case "success", "failure":
		data, _ := members["data"].(string)
		return len(members) == 3 && has(head, "status") && strings.HasPrefix(data, "[")
	case "result":
		// Another site's {"type": "result"} may hold plain JSON in a string. In devalue the first item is made of indexes.
		return devalueStart().MatchString(remoteResult(head))
	case "redirect":
		// An action's redirect has a status, and is how it ends well.
		return len(members) == 2 && has(head, "location")
	default:
		return members["type"] == "error" && len(members) == 2 && has(head, "error")
	}
}

// decodeSvelteKit gives the data of a page and its layouts as one object, as the page gets it, or an action's data.
func decodeSvelteKit(s Source) (any, error) {
	e := s.expansion(len(s.Text))
	lines := []any{s.JSON}
	if s.JSON == nil {
		if lines = e.lines(s); e.err != nil {
			return nil, e.err
		}
	}
	head := item(lines, 0)
	switch member(head, "type") {
	case "data":
		return e.result(pageData(e, head, lines[1:]))
	case "success":
		return e.result(unflatten(e, e.parse(scalarText(member(head, "data"))), nil))
	case "result":
		value := unflatten(e, e.parse(remoteResult(head)), nil)
		if has(head, "data") && has(value, "_") {
			// The other members update the browser's cache of queries.
			value = member(value, "_")
		}
		return e.result(value)
	case "failure", "error", "redirect":
		return nil, ErrReported
	default:
		return nil, ErrMalformed
	}
}

// remoteResult returns the devalue that a remote function gave, which releases of SvelteKit name differently.
func remoteResult(head any) string {
	return cmp.Or(scalarText(member(head, "data")), scalarText(member(head, "result")))
}

func pageData(e *expansion, head any, deferred []any) map[string]any {
	chunks := map[string]any{}
	for _, chunk := range deferred {
		chunks[scalarText(member(chunk, "id"))] = chunk
	}
	var promised func(id any) any
	promised = func(id any) any {
		chunk := chunks[scalarText(id)]
		if has(chunk, "error") {
			e.fail(ErrReported)
		}
		return unflatten(e, member(chunk, "data"), promised)
	}
	data := map[string]any{}
	nodes, _ := e.whole(member(head, "nodes")).([]any)
	for _, node := range nodes {
		switch member(node, "type") {
		case "error":
			e.fail(ErrReported)
		case "data":
			members, _ := unflatten(e, member(node, "data"), promised).(map[string]any)
			maps.Copy(data, members)
		}
	}
	return data
}
