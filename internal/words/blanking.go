package words

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// Blanking returns a function that replaces each of values by one mark, so that "Results for rope" and
// "Results for tar" compare as equal. It is for comparing, and hides nothing from anybody.
func Blanking(values ...string) func(string) string {
	var forms, pairs []string
	for _, value := range values {
		forms = append(forms, value, url.QueryEscape(value), url.PathEscape(value))
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, form := range forms {
		if form != "" {
			pairs = append(pairs, strings.ToLower(form), "\x00")
		}
	}
	replacer := strings.NewReplacer(pairs...)
	return func(text string) string { return replacer.Replace(strings.ToLower(text)) }
}
