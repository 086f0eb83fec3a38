package locate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// menuSelectors proposes the code of the item that an input names, in a menu whose codes have no field of their own:
// they are an object's keys, as in {"NO": "Norge"}, or stand at one position of each row, as in [["NO", "Norge"]].
func menuSelectors(c *decode.Call, format, top string, root any, code string) (proposed []skill.Selector) {
	propose := func(rows, path string, item any) {
		if len(proposed) < MaxSelectors && c.Example.IsShape(rows) {
			from := skill.Selector{In: format, Rows: rows, Path: path}
			proposed = append(proposed, withMatches(from, MatchesIn(c.Example, extract.Node{Value: item}))...)
		}
	}
	extract.Walk(root, top, func(path string, node any) {
		switch node := node.(type) {
		case map[string]any:
			if label, isKey := node[code]; isKey && len(node) > 1 {
				propose(path+"/"+extract.Entries+"/*", "/key", map[string]any{"value": label})
			}
		case []any:
			at := slices.IndexFunc(node, func(cell any) bool {
				text, isScalar := extract.Scalar(cell)
				return isScalar && text == code
			})
			if isRow := strings.HasSuffix(path, "/*"); isRow && at >= 0 {
				propose(path, "/"+strconv.Itoa(at), node)
			}
		}
	})
	return proposed
}
