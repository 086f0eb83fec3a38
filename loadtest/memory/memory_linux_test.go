package memory_test

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/dev/testbin"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// BenchmarkAnswer reports the program's peak resident memory and its processor time, for each shape of response.
// The run of a quarter of the size shows how time grows.
func BenchmarkAnswer(b *testing.B) {
	program := testbin.Program(b, "cmd/wayfare")
	for _, s := range shapes() {
		size := cmp.Or(s.mebibytes, 16) << 20
		b.Run(s.name+"/run", func(b *testing.B) { newTrial(b, program, s, size).measure(trial.run) })
		b.Run(s.name+"/serve", func(b *testing.B) { newTrial(b, program, s, size).measure(trial.serve) })
		if s.refusal == "" {
			b.Run(s.name+"/quarter", func(b *testing.B) { newTrial(b, program, s, size/4).measure(trial.run) })
		}
	}
}

// A trial is a site that gives one response, and a home with a skill that reads it.
type trial struct {
	*testing.B
	shape         shape
	program, home string
}

func newTrial(b *testing.B, program string, s shape, size int) trial {
	b.Helper()
	body := s.body(size)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", s.media)
		_, _ = w.Write(body)
	}))
	b.Cleanup(site.Close)
	h := home.New(b.TempDir())
	require.NoError(b, h.Prepare(func() error { return nil }))
	require.NoError(b, library.New(h).Install(&skill.Skill{
		Format: skill.NewestFormat, ID: "wares", Name: "wares", Site: strings.TrimPrefix(site.URL, "http://"),
		Inputs: []skill.Input{{Name: "word", Type: skill.TypeString, Required: true}},
		Steps: []skill.Step{{
			Method: http.MethodGet, Origin: site.URL, Path: "/wares", Query: []skill.Pair{{Name: "q", Value: "${input.word}"}},
			Receive: s.receive,
		}},
		Outcome: s.outcome,
	}, library.Source{}))
	return trial{B: b, shape: s, program: program, home: h.Dir}
}

// usage is what one process took for each of its answers.
type usage struct {
	peakKiB, outputBytes int
	processorTime        time.Duration
}

func (t trial) measure(call func(trial) usage) {
	var used usage
	for t.Loop() {
		used = call(t)
	}
	t.ReportMetric(float64(used.peakKiB)/1024, "peak-MiB")
	t.ReportMetric(float64(used.outputBytes)/(1<<20), "output-MiB")
	t.ReportMetric(used.processorTime.Seconds(), "cpu-s")
}

func (t trial) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), t.program, args...)
	cmd.Env = []string{"WAYFARE_HOME=" + t.home, "HOME=" + t.home, "WAYFARE_MARKET=", "WAYFARE_TOKEN=" + token}
	return cmd
}

const token = "a-token-for-the-benchmark"

func (t trial) check(output []byte) {
	var result struct {
		Code   replay.Code
		Reason string
	}
	require.NoError(t, json.Unmarshal(output, &result))
	require.Equal(t, t.shape.refusal, result.Code, result.Reason)
}

func (t trial) run() usage {
	var output bytes.Buffer
	cmd := t.command("run", "wares", "--input", "word=lantern", "--json")
	cmd.Stdout = &output
	require.NoError(t, cmd.Start())
	peak := 0
	for now := peakKiB(cmd); now > 0; now = peakKiB(cmd) {
		peak = now
		time.Sleep(time.Millisecond)
	}
	_ = cmd.Wait() // A refusal exits with 1. The output says how the run ended.
	t.check(output.Bytes())
	return usage{peakKiB: peak, outputBytes: output.Len(), processorTime: processorTime(cmd)}
}

// serve calls one server several times, since what an earlier call left behind may add to the peak.
func (t trial) serve() usage {
	const calls = 3
	cmd := t.command("serve", "--listen", "127.0.0.1:0")
	progress, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	line, err := bufio.NewReader(progress).ReadString('\n')
	require.NoError(t, err)
	address := regexp.MustCompile(`http://[\d.:]+`).FindString(line) + "/v1/skills/wares/run"
	var output []byte
	for range calls {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(`{"inputs":{"word":"lantern"}}`))
		require.NoError(t, err)
		req.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(req)
		require.NoError(t, err)
		output, err = io.ReadAll(response.Body)
		require.NoError(t, cmp.Or(err, response.Body.Close()))
		t.check(output)
	}
	peak := peakKiB(cmd)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.NoError(t, cmd.Wait())
	return usage{peakKiB: peak, outputBytes: len(output), processorTime: processorTime(cmd) / calls}
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// peakKiB returns the most memory that a process has had resident, or 0 once it has ended. The figure that the system
// gives when a process ends will not do, since it starts at the parent's.
func peakKiB(cmd *exec.Cmd) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	m := highWaterMark.FindSubmatch(status)
	if m == nil {
		return 0
	}
	peak, _ := strconv.Atoi(string(m[1]))
	return peak
}

func processorTime(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}
