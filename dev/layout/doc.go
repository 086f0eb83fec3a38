// Package layout holds the rules of the repository's layout, as tests: which
// package may import which, who writes each table, and what the core may not say.
package layout
