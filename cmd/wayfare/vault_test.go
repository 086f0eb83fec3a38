package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/vault"
)

func TestLoginsAreSetImportedListedAndRemovedWithoutBeingShown(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	call := func(code int, stdin, line string, more ...string) string {
		t.Helper()
		var out strings.Builder
		require.Equal(t, code,
			execute(t.Context(), append(strings.Fields(line), more...), strings.NewReader(stdin), &out, &out), out.String())
		require.NotContains(t, out.String(), "pw-")
		return out.String()
	}
	call(0, "pw-one\n", "vault set wiki.example.com --username mara --password-stdin")
	call(0, "pw-key", "vault set wiki.example.com --secret api_key --password-stdin")
	require.Contains(t, call(exitFailed, "pw-one", "vault set wiki.example.com"), "--password-stdin")
	require.Contains(t, call(exitFailed, "pw-one", "vault set wiki.example.com --owner-only --password-stdin"), "no terminal")

	report := call(exitInputRequired, "url;username;password\nwiki.example.com;ines;pw-two\nshop.example;mara;1,2E+15\n",
		"vault import -")
	require.Contains(t, report, "1 saved, 0 unchanged, 1 left out")
	require.Contains(t, report,
		"Row 3 (https://shop.example) was left out: a spreadsheet seems to have made a rounded number of its password")
	require.Regexp(t, `https://wiki.example.com\s+mara\s+ines\s+api_key`, call(0, "", "vault list"))

	cookies := filepath.Join(t.TempDir(), "cookies.txt")
	require.NoError(t, os.WriteFile(cookies, []byte(".shop.example\tTRUE\t/\tTRUE\t0\tsid\tpw-cookie\n"), 0o600))
	call(exitUsage, "", "vault import --from", cookies)
	call(exitFailed, "", "vault import --cookies other.example --from", cookies)
	call(0, "", "vault import --cookies www.shop.example --from", cookies)
	require.Regexp(t, `example.com\s+saved\s+none\s+-\nshop.example\s+none\s+imported`, call(0, "", "sites"))
	require.Len(t, jsonOf[siteList](t, 0, "sites").Sites, 2)

	call(0, "", "vault use wiki.example.com ines")
	call(0, "", "vault remove wiki.example.com --username mara")
	call(0, "", "vault remove wiki.example.com --secret api_key")
	entry := jsonOf[vaultListing](t, 0, "vault", "list").Entries[0]
	require.Equal(t, vault.Entry{
		Origin: "https://wiki.example.com", Username: new("ines"), SavedAt: entry.SavedAt, SavedBy: "set",
	}, entry)
	call(0, "", "vault remove wiki.example.com")
	call(0, "", "vault remove shop.example")
	call(exitFailed, "", "vault remove shop.example")
	require.Empty(t, jsonOf[siteList](t, 0, "sites").Sites)
}
