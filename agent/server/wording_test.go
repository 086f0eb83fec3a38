package server

import (
	"testing"

	"github.com/wayfare-market/wayfare/dev/remedies"
)

func TestEveryRemedyHasWords(t *testing.T) { remedies.RequireWorded(t, "../..", wording) }
