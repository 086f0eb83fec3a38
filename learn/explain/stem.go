package explain

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/decode"
)

var dataExtension = lazyregexp.New(`\.(json|data|xml|rsc|txt|html)$`)

// asStem explains a segment such as 4117.data, with which a router asks for the data of the page /jobs/4117.
// Earlier responses hold the id or the slug without that ending.
func asStem(in Situation, s decode.Sample) (Explanation, bool) {
	extension := dataExtension().FindString(s.Value)
	lacksIt := func(value string) bool { return !strings.HasSuffix(value, extension) }
	if in.Surveying || s.Place != decode.InPath || extension == "" || slices.ContainsFunc(s.Values, lacksIt) {
		return Explanation{}, false
	}
	var stems []string
	for _, value := range s.Values {
		stems = append(stems, strings.TrimSuffix(value, extension))
	}
	for _, explain := range []explainer{asFirstHit, asSearched, asBinding, asHit} {
		if found, ok := explain(in, s.With(stems)); ok {
			found.Template += extension
			return found, true
		}
	}
	return Explanation{}, false
}
