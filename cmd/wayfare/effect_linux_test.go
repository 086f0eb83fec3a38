package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/skill/effects"
)

func learnPost(t *testing.T, path string, flags ...string) (id string) {
	t.Helper()
	har := filepath.Join(t.TempDir(), "a.har")
	require.NoError(t, os.WriteFile(har, fmt.Appendf(nil, `{"log":{"entries":[{"request":{"method":"POST","url":"https://depot.example%s"},
		"response":{"status":200,"content":{"text":"{\"bay\":\"north\"}"}}}]}}`, path), 0o600))
	var learned learnReport
	require.Zero(t, callJSON(t, &learned, "", append([]string{"learn", har}, flags...)...))
	return learned.Skill
}

func TestAnEffectIsStatedByFlagOrCommandAndOverruledOnlyAtATerminal(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	effectOf := func(id string) effects.Effect { return jsonOf[library.Inspection](t, 0, "inspect", id).Effect }
	require.Equal(t, effects.Reads, effectOf(learnPost(t, "/one", "--effect", "read")))
	require.Equal(t, effects.Writes, effectOf(learnPost(t, "/two", "--effect", "write")))
	jsonOf[failure](t, exitUsage, "learn", "a.har", "--effect", "maybe")

	held := learnPost(t, "/three")
	require.Equal(t, effects.Unproven, effectOf(held))
	require.Equal(t, effects.Reads, jsonOf[effectReport](t, 0, "effect", held, "read").Effect)

	saves := learnPost(t, "/bays/save", "--effect", "read")
	require.Equal(t, exitFailed, callJSON(t, new(failure), "yes\n", "effect", saves, "read"))
	for _, c := range []struct {
		typed string
		want  effects.Effect
	}{{"no", effects.Writes}, {"yes", effects.Reads}} {
		var shown strings.Builder
		require.Zero(t, execute(t.Context(), []string{"effect", saves, "read"}, terminalWith(t, c.typed), io.Discard, &shown))
		require.Contains(t, shown.String(), `its path says "save"`)
		require.Equal(t, c.want, effectOf(saves))
	}
}
