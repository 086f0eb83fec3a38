package library

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// An Ending is the kind of page on which a task's answer was shown.
type Ending struct {
	// Address has a * for each segment that may differ. The route in a fragment such as #/pets/7 counts as path.
	Address string `json:"address,omitempty"`
	// Codes names the inputs that were codes, and that the answer showed.
	Codes []string `json:"codes,omitempty"`
}

// A shorter value may be in an answer by chance.
const shortestCode = 6

// EndingAt describes the page that shows the answer. A task without inputs cannot miss, and has no ending.
func (t Task) EndingAt(address, answer string, inputs map[string]string) (e Ending) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || len(inputs) == 0 || len(t.Steps) == 0 {
		return e
	}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		value := inputs[name]
		isCode := len(value) >= shortestCode && words.HasDigit(value) && !strings.ContainsAny(value, " ,.")
		if isCode && extract.NewAsked(value).IsInLines(answer) {
			e.Codes = append(e.Codes, name)
		}
	}
	if changesDepth(inputs) {
		return e
	}
	isData := func(segment string) bool {
		return decode.IsID(segment) ||
			slices.ContainsFunc(slices.Collect(maps.Values(inputs)), func(v string) bool { return extract.Mentions(segment, v) })
	}
	route := routeOf(address)
	pattern := slices.Repeat([]string{"*"}, len(route))
	// A word may be a record's slug. It is the site's own if an id or a query follows it, or if the task began there.
	if len(route) > 0 && !isData(route[0]) &&
		(slices.Equal(route, routeOf(t.Start)) || len(route) == 1 && u.RawQuery != "" || len(route) == 2 && isData(route[1])) {
		pattern[0] = url.PathEscape(route[0])
	}
	e.Address = u.Scheme + "://" + u.Host + "/" + strings.Join(pattern, "/")
	return e
}

// Fits reports whether a page is of the kind that showed the taught answer.
func (e Ending) Fits(address, answer string, inputs map[string]string) bool {
	lacks := func(name string) bool { return answer != "" && !extract.NewAsked(inputs[name]).IsInLines(answer) }
	isAlike := func(want, have string) bool { return want == "*" || want == have }
	return !slices.ContainsFunc(e.Codes, lacks) &&
		(e.Address == "" || changesDepth(inputs) || slices.EqualFunc(routeOf(e.Address), routeOf(address), isAlike))
}

func changesDepth(inputs map[string]string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(inputs)), func(v string) bool { return strings.Contains(v, "/") })
}

func routeOf(address string) []string {
	u, err := url.Parse(address)
	if err != nil {
		return nil
	}
	path := u.Path
	if route, _, _ := strings.Cut(strings.TrimPrefix(u.Fragment, "!"), "?"); strings.HasPrefix(route, "/") {
		path += route
	}
	return strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return r == '/' })
}
