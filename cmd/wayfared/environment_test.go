package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
)

func TestAFlagWinsOverTheVariableOfAnyAlternative(t *testing.T) {
	t.Setenv("WAYFARED_DATABASE_URL_FILE", "absent")
	t.Setenv("WAYFARED_RPC_URL_FILE", "absent")
	code, _, stderr := wayfared(t, "admin", "list", "--database-url", testdb.New(t).Config().ConnString(), "--rpc-url",
		"http://127.0.0.1")
	require.Zero(t, code, stderr)

	_, _, stderr = wayfared(t, "admin", "list", "--dir", t.TempDir())
	require.Contains(t, stderr, "sandbox")
	require.NotContains(t, stderr, "database-url")
}

func TestOnlySettingsComeFromTheEnvironment(t *testing.T) {
	t.Setenv("WAYFARED_VERSION", "1.0.0")
	code, _, stderr := wayfared(t)
	require.Zero(t, code, stderr)

	t.Setenv("WAYFARED_REASON", "Left over in a shell.")
	_, _, stderr = wayfared(t, "admin", "grant", "--database-url", testdb.New(t).Config().ConnString(),
		"11111111111111111111111111111111")
	require.Contains(t, stderr, "give a reason")
}

func TestAnRPCWithNoDatabaseIsNotTakenForASandbox(t *testing.T) {
	code, _, stderr := wayfared(t, "audit", "--rpc-url", "http://127.0.0.1")
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "--database-url (or WAYFARED_DATABASE_URL) is required")
}

func TestAMistypedSubcommandFails(t *testing.T) {
	for _, group := range rootCommand(&app{}).Commands() {
		code, stdout, _ := wayfared(t, group.Name(), "frezee", "--json")
		require.Equal(t, 1, code, group.Name())
		require.Contains(t, stdout, `"error": "unknown command`)
	}
}

func TestATypedModelTakesNoKeyFromTheEnvironment(t *testing.T) {
	t.Setenv("WAYFARED_MODEL_KEY_FILE", "absent")
	_, _, stderr := wayfared(t, "serve", "--model", "http://127.0.0.1", "--model-name", "other")
	require.NotContains(t, stderr, "model-key-file")
	t.Setenv("WAYFARED_MODEL", "http://127.0.0.1")
	_, _, stderr = wayfared(t, "serve")
	require.Contains(t, stderr, "model-key-file")
}
