package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/resolve"
)

func TestResolveGivesTheBrowseCommandWhenOnlyTheBrowserIsLeft(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	t.Setenv("WAYFARE_MARKET", "")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<html><title>Harbour</title><form><input name=q><button>Go</button></form></html>`)
	}))
	defer site.Close()
	const intent, input = "find the ship's berth", `ship=O'Hara "II" $HOME`
	r := jsonOf[resolve.Resolution](t, exitInputRequired, "resolve", intent, "--url", site.URL, "--input", input)
	require.Equal(t, codeBrowserNeeded, r.Code)
	require.Nil(t, r.Page, "its session ends with the command")

	words, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+strings.Split(r.Next.String(), "\n")[1]).Output()
	require.NoError(t, err)
	require.Equal(t, []string{
		"wayfare", "browse", site.URL, "--intent", intent, "--input", input, "",
	}, strings.Split(string(words), "\n"))
}
