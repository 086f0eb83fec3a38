package main

import (
	"testing"

	"github.com/wayfare-market/wayfare/internal/released"
)

func TestReleasedCommands(t *testing.T) {
	released.Keep(t, "../../internal/released/testdata/wayfare.txt", released.Commands(rootCommand(&app{})))
}
