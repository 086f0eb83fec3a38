package web

// Patterns returns the route pattern of every page and action.
func Patterns() (patterns []string) {
	for _, route := range (Config{}).routes() {
		patterns = append(patterns, route.Pattern)
	}
	return patterns
}
