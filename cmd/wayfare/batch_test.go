package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/batch"
	"github.com/wayfare-market/wayfare/dev/testbin"
	"github.com/wayfare-market/wayfare/replay"
)

// An orderDesk takes orders, and never answers one for the item "stuck".
type orderDesk struct {
	skill string
	stuck chan struct{}

	mu      sync.Mutex
	ordered []string
}

func newOrderDesk(t *testing.T) *orderDesk {
	t.Helper()
	t.Setenv("WAYFARE_HOME", t.TempDir())
	desk := &orderDesk{stuck: make(chan struct{}, 10)}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		item := r.FormValue("q")
		desk.mu.Lock()
		desk.ordered = append(desk.ordered, item)
		desk.mu.Unlock()
		if item == "stuck" {
			desk.stuck <- struct{}{}
			<-r.Context().Done()
		}
		fmt.Fprintf(w, `{"receipt":"receipt for %s"}`, item)
	}))
	t.Cleanup(site.Close)
	har := fileWith(t, fmt.Sprintf(`{"log":{"entries":[{"request":{"method":"POST","url":"%s/orders",
		"postData":{"mimeType":"application/x-www-form-urlencoded","text":"q=rope"}},
		"response":{"status":200,"content":{"text":"{\"receipt\":\"receipt for rope\"}"}}}]}}`, site.URL))
	examples := fileWith(t, `[{"inputs":{"item":"rope"},"answer":"receipt for rope"}]`)
	var learned learnReport
	require.Zero(t, callJSON(t, &learned, "", "learn", har, "--intent", "Order an item", "--examples", examples))
	desk.skill = learned.Skill
	return desk
}

func fileWith(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestAKilledBatchIsResumedByTwoAtOnceAndSendsNothingTwice(t *testing.T) {
	program, desk := testbin.Program(t, "cmd/wayfare"), newOrderDesk(t)
	items := []string{"tar", "stuck"}
	for i := range 30 {
		items = append(items, fmt.Sprint("nail ", i))
	}
	begin := []string{"batch", "run", desk.skill, "--confirm", "--each", fileWith(t, "item\n"+strings.Join(items, "\n"))}
	killed := exec.CommandContext(t.Context(), program, begin...)
	require.NoError(t, killed.Start())
	<-desk.stuck
	require.NoError(t, killed.Process.Kill())
	require.Error(t, killed.Wait())

	var kept struct{ Batches []batch.Kept }
	require.Zero(t, callJSON(t, &kept, "", "batch", "list"))
	var refused failure
	require.Equal(t, exitUsage, callJSON(t, &refused, "", begin...))
	require.Contains(t, refused.Error, kept.Batches[0].Call)

	var resumers [2]*exec.Cmd
	var printed [2]bytes.Buffer
	for i := range resumers {
		resumers[i] = exec.CommandContext(t.Context(), program, "batch", "resume", kept.Batches[0].Call, "--json")
		resumers[i].Stdout = &printed[i]
		require.NoError(t, resumers[i].Start())
	}
	for i, resumer := range resumers {
		require.Error(t, resumer.Wait())
		require.Equal(t, exitOutcomeUnknown, resumer.ProcessState.ExitCode())
		var report batch.Report
		require.NoError(t, json.Unmarshal(printed[i].Bytes(), &report))
		require.Equal(t, map[replay.Status]int{replay.Succeeded: len(items) - 1, replay.OutcomeUnknown: 1}, report.Counts)
		require.Equal(t, replay.OutcomeUnknown, report.Results[1].Status)
	}
	require.Equal(t, items, desk.ordered)
}

func TestAScriptConfirmsEachListOfAChainByItsID(t *testing.T) {
	desk := newOrderDesk(t)
	steps := fmt.Sprintf(`[{"skill": %[1]q}, {"skill": %[1]q, "from": {"item": "receipt"}}]`, desk.skill)
	require.Zero(t, callJSON(t, new(batch.Chain), steps, "chain", "save", "twice", "-"))
	var first, second, last batchAnswer
	require.Equal(t, exitInputRequired, callJSON(t, &first, `["tar"]`, "chain", "run", "twice", "--each", "-"))
	require.Empty(t, desk.ordered)
	require.Equal(t, exitInputRequired, callJSON(t, &second, "", "batch", "resume", first.Call, "--confirm"))
	require.Contains(t, second.List, `"receipt for tar"`)
	require.Zero(t, callJSON(t, &last, "", "batch", "resume", second.Call, "--confirm"))
	require.Equal(t, []string{"tar", "receipt for tar"}, desk.ordered)
}
