package main

import (
	"testing"

	"github.com/wayfare-market/wayfare/dev/released"
)

func TestReleasedCommands(t *testing.T) {
	released.Keep(t, "../../dev/released/testdata/wayfare.txt", released.Commands(rootCommand(&terminal{})))
}
