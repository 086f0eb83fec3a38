package server

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALongTextIsCutIntoPartsThatJoinAgain(t *testing.T) {
	t.Parallel()
	for _, unit := range []string{"a", "書", "🦆é", "\x01\"", "\u2028"} {
		text := strings.Repeat(unit, partBytes+7)
		value, err := encode(object{"title": "Tides", "pages": []object{{"a/b": text}}})
		require.NoError(t, err)
		parts := split(value, "", 0)
		require.JSONEq(t, `{"title": "Tides"}`, string(parts[0].Value))
		var joined strings.Builder
		for _, p := range parts[1:] {
			var piece string
			require.NoError(t, json.Unmarshal(p.Value, &piece))
			require.LessOrEqual(t, len(p.Value), partBytes)
			require.Equal(t, "/pages/0/a~1b", p.At)
			joined.WriteString(piece)
		}
		require.Equal(t, text, joined.String())
	}
}
