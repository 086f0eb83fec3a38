package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestAFileOfInputsIsReadHoweverItWasSaved(t *testing.T) {
	const text = "{\r\n\"find\": {\"word\": \"café\", \"id\": 12345678901234567890, \"tags\": [\r\n\"a\", 1], \"sort\": null}}\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for _, saved := range []string{text, "\ufeff" + text, wide} {
		read, err := readInputsBySkill(strings.NewReader(saved))
		require.NoError(t, err)
		require.Equal(t, map[string]map[string]string{"find": {"word": "café", "id": "12345678901234567890", "tags": `["a",1]`}}, read)
	}
	for saved, reason := range map[string]string{
		"{\n\"find\": {\"word\": \"caf\xe9\"}}": "line 2: invalid UTF-8",
		"{\"find\": {},\n\"find\": {}}":         "line 2: duplicate",
		"{\"find\": {}}\n{\"add\": {}}":         "line 2",
		`{"word": "rope"}`:                      "such as",
	} {
		_, err := readInputsBySkill(strings.NewReader(saved))
		require.ErrorContains(t, err, reason)
	}
}
