package web

// Patterns are those of every page and action.
func Patterns() (patterns []string) {
	for _, route := range routes() {
		patterns = append(patterns, route.Pattern)
	}
	return patterns
}
