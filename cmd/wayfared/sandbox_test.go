package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// asProgram makes the test binary behave as wayfared, so that a test can kill it.
const asProgram = "WAYFARED_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

func wayfared(t *testing.T, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, errOut bytes.Buffer
	code = execute(t.Context(), args, &out, &errOut)
	return code, out.String(), errOut.String()
}

func startSandbox(t *testing.T, dir string) (*exec.Cmd, api.Sandbox) {
	t.Helper()
	ready := filepath.Join(dir, "sandbox.json")
	require.NoError(t, os.RemoveAll(ready))
	cmd := exec.CommandContext(t.Context(), os.Args[0], "sandbox", "--dir", dir, "--listen", "127.0.0.1:0")
	cmd.Env, cmd.Stderr = append(os.Environ(), asProgram+"=1"), t.Output()
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	var urls api.Sandbox
	require.Eventually(t, func() bool {
		text, err := os.ReadFile(ready)
		return err == nil && json.Unmarshal(text, &urls) == nil
	}, 5*time.Minute, 20*time.Millisecond)
	return cmd, urls
}

// topUp pays a dollar into the sandbox from a new wallet.
func topUp(t *testing.T, urls api.Sandbox) {
	t.Helper()
	key := solana.NewKey()
	funded, err := http.Post(urls.MarketURL+"/sandbox/faucet", "application/json",
		strings.NewReader(fmt.Sprintf(`{"address":%q}`, key.Address())))
	require.NoError(t, err)
	require.NoError(t, funded.Body.Close())
	chain, err := solana.NewChain(urls.RPCURL, solana.Devnet)
	require.NoError(t, err)
	w, err := wallet.Open(t.Context(), wallet.Config{
		Dir: t.TempDir(), Signer: wallet.Key(key), Network: wallet.Solana(chain),
		Caps: wallet.Caps{PerCall: usdc.Dollar, Daily: usdc.Dollar},
	})
	require.NoError(t, err)
	defer w.Close()
	_, err = api.Client{URL: urls.MarketURL, Wallet: w}.TopUp(t.Context(), usdc.Dollar)
	require.NoError(t, err)
}

func requireTreasury(t *testing.T, dir string, want usdc.Amount) {
	t.Helper()
	code, stdout, stderr := wayfared(t, "audit", "--dir", dir, "--json")
	require.Zero(t, code, stdout+stderr)
	var report audit.Report
	require.NoError(t, json.Unmarshal([]byte(stdout), &report))
	require.Equal(t, want, report.LedgerTreasury)
	require.Equal(t, want, report.ChainTreasury)
}

func TestASandboxKeepsItsMoneyThroughAKillAndAStop(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first, urls := startSandbox(t, dir)
	topUp(t, urls)
	code, _, stderr := wayfared(t, "sandbox", "--dir", dir, "--listen", "127.0.0.1:0")
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "choose another --dir")
	requireTreasury(t, dir, usdc.Dollar)
	require.NoError(t, first.Process.Kill())
	require.Error(t, first.Wait())

	second, urls := startSandbox(t, dir)
	topUp(t, urls)
	require.NoError(t, second.Process.Signal(syscall.SIGINT))
	require.NoError(t, second.Wait())
	require.NoFileExists(t, filepath.Join(dir, "sandbox.json"))
	_, err := net.Dial("tcp", strings.TrimPrefix(urls.RPCURL, "http://"))
	require.ErrorIs(t, err, syscall.ECONNREFUSED)
	requireTreasury(t, dir, 2*usdc.Dollar)
}

func TestASandboxThatCannotStartSaysWhatToDo(t *testing.T) {
	t.Parallel()
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()
	for want, args := range map[string][]string{
		"choose another port": {"sandbox", "--listen", busy.Addr().String()},
		"loopback only":       {"sandbox", "--listen", ":8402"},
		"holds no sandbox":    {"audit"},
	} {
		code, stdout, _ := wayfared(t, append(args, "--json", "--dir", t.TempDir())...)
		require.Equal(t, 1, code)
		var failure struct{ Error string }
		require.NoError(t, json.Unmarshal([]byte(stdout), &failure))
		require.Contains(t, failure.Error, want)
	}
}
