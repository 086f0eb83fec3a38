package server

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func TestAModelMovesFilesOnlyInTheFoldersThatThePersonAllowed(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Disposition", "attachment; filename=stamped.txt")
		fmt.Fprintf(w, "stamped %s", sent)
	}))
	t.Cleanup(site.Close)
	stamp, err := skill.Parse(fmt.Appendf(nil, `
format: wayfare/v2
id: stamp
name: stamp
description: Stamp a paper
site: %q
inputs: [{name: paper, type: file, required: true}]
steps: [{method: POST, origin: %q, path: /stamp, body: {kind: text, text: "${input.paper|content}"}}]
outcome: {as: file, from: {in: header}}
`, site.Listener.Addr().String(), site.URL))
	require.NoError(t, err)
	s, folder := newShop(t), t.TempDir()
	require.NoError(t, s.agent.Library.Install(stamp, library.Source{}))
	paper := filepath.Join(folder, "paper.txt")
	require.NoError(t, os.WriteFile(paper, []byte("deed"), 0o600))
	h := s.connect("/mcp", "", nil)
	call := object{"skill": "stamp", "inputs": object{"paper": paper}, "save_to": folder}

	require.Contains(t, h.refusal("run", call), "file_folders")
	_, err = s.agent.Home.ChangeSettings(func(settings *home.Settings) error {
		settings.FileFolders = []string{folder}
		return nil
	})
	require.NoError(t, err)
	paused := use[outcome](h, "run", call)
	require.Equal(t, replay.CodeConfirmRequired, paused.Code)
	require.NoError(t, s.agent.Approvals.Grant(paused.Call))
	require.Equal(t, replay.Succeeded, use[outcome](h, "resume", object{"call": paused.Call}).Status)
	saved, err := os.ReadFile(filepath.Join(folder, "stamped.txt"))
	require.NoError(t, err)
	require.Equal(t, "stamped deed", string(saved))
}
