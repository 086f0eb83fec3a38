package fit

import (
	"fmt"
	"testing"
)

// BenchmarkJudge is the test's share of one search, which judges at most sixteen candidates.
func BenchmarkJudge(b *testing.B) {
	skills := make([]Skill, 16)
	for i := range skills {
		skills[i] = read(fmt.Sprint("List the overdue invoices of a client at Pedalworks that have a label, number ", i))
	}
	for b.Loop() {
		Judge(Request{Intent: "overdue invoices of a client by label"}, skills)
	}
}
