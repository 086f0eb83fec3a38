package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestADamagedSkillIsNamedAndKeptAndStopsNoOther(t *testing.T) {
	home := t.TempDir()
	t.Setenv("WAYFARE_HOME", home)
	t.Setenv("WAYFARE_MARKET", "")
	id := learnTides(t, "at one")
	whole, err := os.ReadFile(filepath.Join(home, "skills", id+".json"))
	require.NoError(t, err)
	damaged := filepath.Join(home, "skills", "damaged.json")
	for _, text := range []string{
		"", "\x00\x00\x00", string(whole[:len(whole)/2]), string(whole), "null", `{"skill":{}}`,
		`{"skill":{"id":"damaged","steps":[null],"outcome":{"step":7}}}`,
	} {
		require.NoError(t, os.WriteFile(damaged, []byte(text), 0o600))
		listed := jsonOf[skillList](t, 0, "skills")
		require.Len(t, listed.Skills, 1, text)
		require.Contains(t, fmt.Sprint(listed.Unreadable), "wayfare forget damaged")
		require.Zero(t, callJSON(t, new(any), "", "sites"))
		var out, notes strings.Builder
		require.Zero(t, execute(t.Context(), []string{"discover", "Find tides"}, nil, &out, &notes))
		require.Contains(t, out.String(), id)
		require.Contains(t, notes.String(), damaged)
	}
	var out, notes strings.Builder
	require.Zero(t, execute(t.Context(), []string{"resolve", "Find tides", "--input", "port=oban"}, nil, &out, &notes), notes.String())
	require.Contains(t, out.String(), "at one")
	require.Contains(t, notes.String(), damaged)

	require.FileExists(t, damaged)
	require.Zero(t, callJSON(t, new(any), "", "forget", "damaged"))
	require.Empty(t, jsonOf[skillList](t, 0, "skills").Unreadable)
}
