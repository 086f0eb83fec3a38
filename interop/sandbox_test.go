//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/rpc"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testbin"
	"github.com/wayfare-market/wayfare/internal/child"
)

// sandbox is a running "wayfared sandbox", as its sandbox.json describes it.
type sandbox struct {
	MarketURL string `json:"market_url"`
	RPCURL    string `json:"rpc_url"`
}

func startSandbox(t *testing.T) (s sandbox) {
	t.Helper()
	wayfared := testbin.Program(t, "cmd/wayfared")

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	dir := t.TempDir()
	cmd := exec.Command(wayfared, "sandbox", "--dir", dir, "--listen", listener.Addr().String())
	cmd.Stdout = t.Output()
	cmd.Stderr = cmd.Stdout
	process, err := child.Start(cmd)
	require.NoError(t, err)
	t.Cleanup(process.Stop)

	giveUp := time.After(5 * time.Minute)
	for {
		if contents, err := os.ReadFile(filepath.Join(dir, "sandbox.json")); err == nil {
			require.NoError(t, json.Unmarshal(contents, &s))
			require.NotEmpty(t, s.RPCURL)
			return s
		}
		select {
		case <-process.Done():
			t.Fatalf("the sandbox ended before it was ready: %v", process.Wait())
		case <-giveUp:
			t.Fatal("the sandbox did not become ready")
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// post requires the given status, and returns the answer's header.
func (s sandbox) post(t *testing.T, path, body string, status int) http.Header {
	t.Helper()
	answer, err := http.Post(s.MarketURL+path, "application/json", strings.NewReader(body))
	require.NoError(t, err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	require.Equal(t, status, answer.StatusCode, "%s", text)
	return answer.Header
}

func (s sandbox) fundedWallet(t *testing.T) *solana.Wallet {
	t.Helper()
	wallet := solana.NewWallet()
	s.post(t, "/sandbox/faucet", fmt.Sprintf(`{"address": %q}`, wallet.PublicKey()), http.StatusOK)
	return wallet
}

// balance is what the chain, not the market, says that owner holds of mint.
func (s sandbox) balance(t *testing.T, owner, mint solana.PublicKey) int {
	t.Helper()
	account, _, err := solana.FindAssociatedTokenAddress(owner, mint)
	require.NoError(t, err)
	result, err := rpc.New(s.RPCURL).GetTokenAccountBalance(t.Context(), account, rpc.CommitmentConfirmed)
	require.NoError(t, err)
	amount, err := strconv.Atoi(result.Value.Amount)
	require.NoError(t, err)
	return amount
}
