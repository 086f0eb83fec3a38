package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/library"
)

func TestASkillIsEditedImportedAndUndoneByCommand(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	id := learnTides(t, "at dusk")
	result := func(args ...string) string {
		return string(jsonOf[library.Answer](t, 0, append([]string{"run", id}, args...)...).Result.Result)
	}
	jsonOf[failure](t, exitUsage, "edit", id, "--rename-input", "port")
	jsonOf[library.Revision](t, 0, "edit", id, "--rename-input", "port=harbour", "--rename-field", "high=high_water")
	require.JSONEq(t, `{"high_water":"at dusk"}`, result("--input", "harbour=oban"))

	dir := jsonOf[exportReport](t, 0, "export", id, "--out", t.TempDir()).Dir
	file := filepath.Join(dir, "skill.yaml")
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	edited := strings.NewReplacer("as: high_water", "as: flood", "\n", "\r\n").Replace(string(text))
	require.NoError(t, os.WriteFile(file, []byte("\ufeff"+edited), 0o600))
	require.Equal(t, 3, jsonOf[library.Revision](t, 0, "import", dir).Version)
	require.JSONEq(t, `{"flood":"at dusk"}`, result("--input", "harbour=oban"))

	jsonOf[library.Revision](t, 0, "undo", id, "--to", "1")
	require.JSONEq(t, `{"high":"at dusk"}`, result("--input", "port=oban"))
	versions := jsonOf[struct{ Versions []library.Version }](t, 0, "history", id).Versions
	require.Len(t, versions, 4)
	require.Equal(t, "restored version 1", versions[3].Change)
}
