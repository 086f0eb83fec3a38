package main

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testchain"
	"github.com/wayfare-market/wayfare/dev/testproc"
	"github.com/wayfare-market/wayfare/dev/testvault"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/payout/signer"
	sandboxchain "github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func signerStatusFrom(t *testing.T, args ...string) (status signerStatus) {
	t.Helper()
	code, stdout, stderr := wayfared(t, append([]string{"signer", "--json"}, args...)...)
	require.Zero(t, code, stderr)
	require.NoError(t, json.Unmarshal([]byte(stdout), &status))
	return status
}

func signerInitArgs(dir string, more ...string) []string {
	return append([]string{
		"init", "--dir", dir, "--network", "devnet", "--public-url", "https://market.example",
		"--admin", solana.NewKey().Address().String(),
	}, more...)
}

// serveSigner runs `wayfared signer serve` until stop, and returns its URL.
func serveSigner(t *testing.T, flags ...string) (url string, stop func()) {
	t.Helper()
	s := &served{logPath: secretFile(t, nil), ended: make(chan int, 1)}
	logs, err := os.OpenFile(s.logPath, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	ctx, signal := context.WithCancel(t.Context())
	go func() {
		defer logs.Close()
		s.ended <- execute(ctx, append([]string{"signer", "serve"}, flags...), io.Discard, logs)
	}()
	signing := regexp.MustCompile(`"signing","url":"(.+?)"`)
	require.Eventually(t, func() bool { return signing.MatchString(s.log()) || len(s.ended) > 0 }, patience, poll)
	require.Regexp(t, signing, s.log())
	return signing.FindStringSubmatch(s.log())[1], func() {
		signal()
		require.Zero(t, <-s.ended, s.log())
	}
}

// loopbackCertificate returns the files of a certificate for 127.0.0.1, which is its own authority.
func loopbackCertificate(t *testing.T) (certFile, keyFile string) {
	t.Helper()
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	return secretFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
		secretFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
}

func TestASignerWhoseKeyIsInVaultPaysOverLoopbackASocketAndTLS(t *testing.T) {
	ctx, dir, cluster := t.Context(), filepath.Join(t.TempDir(), "signer"), testchain.New(t)
	key, feePayer, payee := testvault.New(t).NewKey("treasury", "ed25519"), solana.NewKey(), solana.NewKey().Address()
	made := signerStatusFrom(t, signerInitArgs(dir, "--daily-limit", "3.50",
		"--transit-key-url", key.URL, "--transit-token-file", key.TokenFile, "--transit-ca-file", key.CAFile)...)
	node, err := solana.NewChain(cluster.URL, solana.Devnet)
	require.NoError(t, err)
	require.NoError(t, cluster.Fund(ctx, made.Statement.Treasuries[node.ID()].Address, int64(10*usdc.Dollar)))
	require.NoError(t, cluster.Airdrop(ctx, feePayer.Address(), solana.LamportsPerSOL))

	certFile, keyFile := loopbackCertificate(t)
	for _, listen := range [][]string{
		{"--listen", "127.0.0.1:0"},
		{"--listen", "unix:" + filepath.Join(testproc.TempDir(t), "socket")},
		{"--listen", "127.0.0.1:0", "--tls-cert-file", certFile, "--tls-key-file", keyFile},
	} {
		url, stop := serveSigner(t, slices.Concat([]string{"--dir", dir, "--rpc-url", cluster.URL}, listen)...)
		remote, err := (&signerFlags{url: url, tokenFile: filepath.Join(dir, "token"), caFile: certFile}).readClient()
		require.NoError(t, err)
		batch, err := signer.New(node, remote, feePayer).
			SignBatch(ctx, made.Statement.Treasuries[node.ID()].Address,
				[]chain.Transfer{{To: payee, Amount: usdc.Dollar, OpensAccount: true}})
		require.NoError(t, err)
		require.NoError(t, node.Send(ctx, batch.Transaction))
		require.NoError(t, cluster.Advance(ctx, sandboxchain.FinalityBlocks+2))
		require.True(t, signerStatusFrom(t, "status", "--dir", dir).Running)
		stop()
	}
	holding, err := node.Holding(ctx, payee)
	require.NoError(t, err)
	require.Equal(t, 3*usdc.Dollar, holding.Amount)
	status := signerStatusFrom(t, "status", "--dir", dir)
	require.False(t, status.Running)
	require.Equal(t, made.Identity, status.Identity)
	require.Equal(t, 50*usdc.Cent, status.Allowances[node.ID()].Left)
}

func TestTheSignersCommandsRefuseWhatWouldBeUnsafeAndRepeatNoSecret(t *testing.T) {
	key, spare, dir := solana.NewKey(), solana.NewKey(), filepath.Join(t.TempDir(), "signer")
	secret, keyFile := chain.Solana.Encode(key), secretFile(t, solana.FormatKey(key))
	refuse := func(want string, args ...string) {
		t.Helper()
		code, _, stderr := wayfared(t, append([]string{"signer"}, args...)...)
		require.Equal(t, 1, code)
		require.Contains(t, stderr, want)
		require.NotContains(t, stderr, secret)
	}
	for _, missing := range []string{"--admin", "--network", "--public-url", "--key-file"} {
		refuse(missing, "init", "--dir", dir)
	}
	refuse("wayfared signer init", "status", "--dir", dir)
	refuse("wayfared signer init", "add-key", "--dir", dir, "--key-file", keyFile)
	refuse("cannot read the file in --key-file", signerInitArgs(dir, "--key-file", secret)...)
	for want, flags := range map[string][]string{
		"--admin is not a wallet's": {"--admin", secret},
		"--cold is not a wallet's":  {"--cold", solana.Devnet.TokenAccount(spare.Address()).String()},
		"a wallet of their own":     {"--admin", key.Address().String()},
		"is an admin already":       {"--admin", spare.Address().String(), "--admin", spare.Address().String()},
		"of the treasury already":   {"--cold", key.Address().String()},
		"--delay must be":           {"--delay", "0"},
		"--daily-limit":             {"--daily-limit", "-1"},
	} {
		refuse(want, signerInitArgs(dir, append(flags, "--key-file", keyFile)...)...)
	}

	made := signerStatusFrom(t, signerInitArgs(dir, "--key-file", keyFile)...)
	refuse("holds a signer already", signerInitArgs(dir, "--key-file", keyFile, "--daily-limit", "1000000")...)
	require.ErrorContains(t, (&signerServeFlags{listen: ":8403"}).checkListen(), "needs --tls-cert-file")
	code, stdout, stderr := wayfared(t, "signer", "add-key", "--dir", dir, "--key-file", secretFile(t, solana.FormatKey(spare)))
	require.Zero(t, code, stderr)
	require.Contains(t, stdout, spare.Address().String())
	status := signerStatusFrom(t, "status", "--dir", dir)
	require.Equal(t, made.Statement, status.Statement)
	require.Equal(t, []chain.Address{spare.Address()}, status.SpareKeys)
}
