package web

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoCellOfADownloadCanBecomeAFormula(t *testing.T) {
	t.Parallel()
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "-2+3": "'-2+3", "a;=b": "a;'=b", "a\n+b": "a\n'+b", "＝1": "'＝1",
		" @SUM(A1)": "' @SUM(A1)", //nolint:gocritic // A spreadsheet skips the space.
		"-0.000777": "-0.000777", "find-stock": "find-stock",
	} {
		assert.Equal(t, want, inert(cell))
	}
}
