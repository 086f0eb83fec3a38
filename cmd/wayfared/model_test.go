package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/search/embedding"
)

func TestTheModelIsAFolderAHubNameOrAnEndpoint(t *testing.T) {
	source := func(args ...string) (*embedding.Config, error) {
		cmd := &cobra.Command{}
		model := addModelFlags(cmd)
		require.NoError(t, cmd.ParseFlags(args))
		return model.source()
	}
	expect := func(want *embedding.Config, args ...string) {
		t.Helper()
		got, err := source(args...)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	folder := t.TempDir()
	key, twoLines := filepath.Join(folder, "key"), filepath.Join(folder, "two")
	require.NoError(t, os.WriteFile(key, []byte("\ufeffhush\r\n"), 0o600))
	require.NoError(t, os.WriteFile(twoLines, []byte("# ours\nhush\n"), 0o600))

	expect(&embedding.Config{})
	expect(nil, "--model=none")
	expect(&embedding.Config{Folder: folder}, "--model", folder)
	expect(&embedding.Config{Repository: "acme/small@v2"}, "--model=acme/small@v2")
	expect(&embedding.Config{Endpoint: &embedding.Endpoint{URL: "https://api.example/v1", Model: "small", Key: "hush",
		Timeout: 10 * time.Second}},
		"--model=https://api.example/v1", "--model-name=small", "--model-key-file", key)

	for want, args := range map[string][]string{
		"a folder that exists": {"--model=./missing"},
		"--model-name (or":     {"--model=https://api.example/v1"},
		"need a URL":           {"--model-name=small"},
		"the key alone":        {"--model=https://api.example/v1", "--model-name=small", "--model-key-file", twoLines},
	} {
		_, err := source(args...)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hush")
	}
}
