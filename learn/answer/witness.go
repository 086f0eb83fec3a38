package answer

import (
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

const maxWitnesses, maxWitnessValues = 3, 20

// Witnesses returns the plain reads that came before the answer in every recording, and that may show who is signed in:
// a page with a link to sign out, or an object such as that of /api/me. Replay finds out whether a guest gets the same.
func Witnesses(outcome decode.Series) (witnesses []skill.Witness) {
	for _, call := range outcome[0].Example.Calls[:outcome[0].Index] {
		address := call.Doc.URL
		isPlainRead := call.Method == http.MethodGet && !call.Writes && call.ReadsByItself() && !call.Redirected
		if !isPlainRead || call.Origin != outcome[0].Origin || address.RawQuery != "" {
			continue
		}
		witness := skill.Witness{URL: address.String(), Values: valuePaths(call.Doc)}
		series := call.Before(outcome)
		isSteady := series != nil && every(series, func(other *decode.Call) bool { return other.Doc.URL.String() == witness.URL })
		isNew := !slices.ContainsFunc(witnesses, func(w skill.Witness) bool { return w.URL == witness.URL })
		if isSteady && isNew && (len(witness.Values) > 0 || call.Doc.OffersSignOut()) && len(witnesses) < maxWitnesses {
			witnesses = append(witnesses, witness)
		}
	}
	return witnesses
}

// valuePaths returns the places, outside lists, at which a JSON response has a value.
func valuePaths(doc *extract.Doc) (paths []string) {
	root, _ := doc.Data(skill.JSON)
	extract.Walk(root, "", func(path string, node any) {
		if _, isScalar := extract.Scalar(node); isScalar && !extract.IsBlank(node) && !strings.Contains(path, "/*") {
			paths = append(paths, path)
		}
	})
	slices.Sort(paths)
	return paths[:min(len(paths), maxWitnessValues)]
}
