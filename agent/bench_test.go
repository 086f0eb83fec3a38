package agent

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/browser"
)

// crowdedHome has 1,000 skills, and returns a way to start the program in it.
func crowdedHome(b *testing.B) (*chandlery, func(args ...string) *exec.Cmd) {
	b.Helper()
	program := filepath.Join(b.TempDir(), "wayfare")
	output, err := exec.CommandContext(b.Context(), "go", "build", "-o", program, "../cmd/wayfare").CombinedOutput()
	require.NoError(b, err, string(output))
	c := newChandlery(b)
	for i := range 1000 {
		c.learned(fmt.Sprint("goods-", i), fmt.Sprint("find goods on shelf ", i))
	}
	return c, func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(b.Context(), program, args...)
		cmd.Env = append(os.Environ(), "WAYFARE_HOME="+c.Home.Dir, "WAYFARE_MARKET=", "WAYFARE_TOKEN=bench")
		return cmd
	}
}

func (c *chandlery) call(method, url, body string) {
	request, err := http.NewRequestWithContext(c.t.Context(), method, url, strings.NewReader(body))
	require.NoError(c.t, err)
	request.Header.Set("Authorization", "Bearer bench")
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	require.Contains(c.t, string(answer), "rope ladder")
}

// BenchmarkProgram measures whole processes, from their start to their exit, against a bare request to the site.
func BenchmarkProgram(b *testing.B) {
	c, program := crowdedHome(b)
	for name, args := range map[string][]string{"run": {"run", "goods-500"}, "resolve": {"resolve", "find goods on shelf 500"}} {
		b.Run(name, func(b *testing.B) {
			var added []time.Duration
			for b.Loop() {
				began := time.Now()
				require.NoError(b, program(append(args, "--input", "word=rope")...).Run())
				whole := time.Since(began)
				c.call(http.MethodGet, c.server.URL+"/goods?q=rope", "")
				added = append(added, whole-(time.Since(began)-whole))
			}
			slices.Sort(added)
			b.ReportMetric(browser.InMS(added[len(added)/2]), "added-ms")
		})
	}
	b.Run("idle server", func(b *testing.B) {
		server := program("serve", "--listen", "127.0.0.1:0")
		log, err := server.StderrPipe()
		require.NoError(b, err)
		require.NoError(b, server.Start())
		defer func() { _, _ = server.Process.Kill(), server.Wait() }()
		greeting, err := bufio.NewReader(log).ReadString('\n')
		require.NoError(b, err)
		url := regexp.MustCompile(`http://[\d.:]+`).FindString(greeting)
		// This reads every skill, so that the memory is that of a server which has worked.
		c.call(http.MethodPost, url+"/v1/intent/resolve", `{"intent": "goods on shelf 7", "inputs": {"word": "rope"}}`)
		for b.Loop() {
			c.call(http.MethodPost, url+"/v1/skills/goods-500/run", `{"inputs": {"word": "rope"}}`)
		}
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid))
		require.NoError(b, err)
		kilobytes, err := strconv.ParseFloat(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindStringSubmatch(string(status))[1], 64)
		require.NoError(b, err)
		b.ReportMetric(kilobytes*1024/1e6, "resident-MB")
	})
}
