package library

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn/capture"
)

func TestARenderedReadOpensNoAddressThatWrites(t *testing.T) {
	t.Parallel()
	steps := Task{Steps: []capture.Step{{Action: capture.Goto, Value: "https://wiki.example/w/{page}?do={mode}#top"}}}
	require.Empty(t, steps.OpensWrite(map[string]string{"page": "Delete_key", "mode": "show"}))
	require.NotEmpty(t, steps.OpensWrite(map[string]string{"page": "delete", "mode": "show"}))
	require.NotEmpty(t, steps.OpensWrite(map[string]string{"page": "Keys", "mode": "purge"}))
	require.NotEmpty(t, Task{Start: "https://shop.example/artikel/loeschen?id=7"}.OpensWrite(nil))
}
