package vault

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
)

func TestAnImportLosesNothingThatTheVaultHas(t *testing.T) {
	t.Parallel()
	v := New(home.New(t.TempDir()))
	v.WorkFactor = 4
	require.NoError(t, errors.Join(
		v.SetLogin("https://a.example", "mara", "pw-saved"), v.SetSecret("https://a.example", "api_key", "pw-key"),
		v.Save("https://bank.example", Secret{Username: "mara", Value: "pw-bank", Passphrase: "correct horse"}),
	))
	const export = `url,username,password
https://a.example,mara,pw-newer
https://a.example,ines,pw-ines
https://bank.example,mara,pw-other
https://b.example,mara,pw-first
https://b.example/login,mara,pw-second
`
	secretsOf := func(origin string) entrySecrets {
		contents, err := v.contents()
		require.NoError(t, err)
		if entry := contents.Entries[origin]; entry.Sealed != nil {
			secrets, err := entry.unlock("correct horse")
			require.NoError(t, err)
			return secrets
		}
		return contents.Entries[origin].entrySecrets
	}
	for _, c := range []struct {
		replace                   bool
		saved, unchanged, skipped int
		password                  string
	}{{false, 2, 0, 3, "pw-saved"}, {false, 0, 2, 3, "pw-saved"}, {true, 1, 2, 2, "pw-newer"}} {
		report, err := v.ImportLogins(strings.NewReader(export), c.replace)
		require.NoError(t, err)
		require.Equal(t, []int{c.saved, c.unchanged, c.skipped}, []int{report.Saved, report.Unchanged, len(report.Skipped)})
		require.NotContains(t, fmt.Sprint(report), "pw-")
		require.Equal(t, entrySecrets{
			Secrets: map[string]string{"username": "mara", "password": c.password, "api_key": "pw-key"},
			Spare:   map[string]string{"ines": "pw-ines"},
		}, secretsOf("https://a.example"))
		require.Equal(t, "pw-first", secretsOf("https://b.example").Secrets["password"])
		require.Equal(t, "pw-bank", secretsOf("https://bank.example").Secrets["password"])
	}

	_, err := v.ImportLogins(strings.NewReader("url,username,password\nhttps://c.example,mara,pw\n\"cut short"), false)
	require.Error(t, err)
	require.Zero(t, secretsOf("https://c.example"), "a damaged file is not half imported")
}
