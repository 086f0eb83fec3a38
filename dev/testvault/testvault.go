// Package testvault gives a test a real Vault server of its own, with a transit engine, behind TLS on loopback.
package testvault

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody/keys"
	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/provision"
)

// Install returns the path of Vault's program, installing it from conda-forge on first use.
func Install(ctx context.Context, progress io.Writer) (string, error) {
	prefix, err := provision.Conda(ctx, progress, "vault", "vault=1.21")
	return filepath.Join(prefix, "bin", "vault"), err
}

// A Server is a Vault that ends with its test.
type Server struct {
	t                  testing.TB
	url, caFile, token string
	client             *http.Client
}

// New returns once the transit engine is mounted.
func New(t testing.TB) *Server {
	t.Helper()
	program, err := Install(t.Context(), t.Output())
	require.NoError(t, err)
	// Vault does not say which port it got, so one is chosen for it. Another program may take that port first.
	const attempts = 3
	for attempt := 1; ; attempt++ {
		s, err := start(t, program)
		if err == nil || attempt == attempts {
			require.NoError(t, err)
			s.Call(http.MethodPost, "sys/mounts/transit", `{"type": "transit"}`)
			return s
		}
	}
}

func start(t testing.TB, program string) (*Server, error) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	dir, address := t.TempDir(), listener.Addr().String()
	s := &Server{t: t, url: "https://" + address + "/v1/", caFile: filepath.Join(dir, "vault-ca.pem"), token: rand.Text()}
	log, err := os.Create(filepath.Join(dir, "log"))
	require.NoError(t, err)
	defer log.Close()
	config := filepath.Join(dir, "config.hcl")
	require.NoError(t, os.WriteFile(config, []byte("disable_clustering = true\n"), 0o600))
	cmd := exec.Command(program, "server", "-config", config, "-dev-tls", "-dev-tls-cert-dir", dir, "-dev-no-store-token",
		"-dev-root-token-id", s.token, "-dev-listen-address", address)
	// No setting of a developer's own Vault gets through. Without a bus address, one of Vault's drivers starts a bus.
	cmd.Env = []string{"HOME=" + dir, "DBUS_SESSION_BUS_ADDRESS=" + os.DevNull}
	cmd.Stdout, cmd.Stderr = log, log
	process, err := child.Start(cmd)
	require.NoError(t, err)
	t.Cleanup(process.Stop)
	for deadline := time.After(time.Minute); ; {
		output, err := os.ReadFile(log.Name())
		require.NoError(t, err)
		if bytes.Contains(output, []byte("Root Token:")) {
			break
		}
		select {
		case <-process.Done():
			return nil, fmt.Errorf("the server ended as it started: %s", output)
		case <-deadline:
			return nil, fmt.Errorf("the server did not start: %s", output)
		case <-time.After(50 * time.Millisecond):
		}
	}
	certificate, err := os.ReadFile(s.caFile)
	require.NoError(t, err)
	authorities := x509.NewCertPool()
	require.True(t, authorities.AppendCertsFromPEM(certificate))
	s.client = &http.Client{Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: authorities, MinVersion: tls.VersionTLS12}, DisableKeepAlives: true,
	}}
	return s, nil
}

// Call makes a request with the root token, requires it to succeed, and returns its answer.
func (s *Server) Call(method, path, body string) []byte {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	request.Header.Set("X-Vault-Token", s.token)
	response, err := s.client.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	require.Less(s.t, response.StatusCode, http.StatusMultipleChoices, string(answer))
	return answer
}

// NewKey makes a key of that type, and a token under the manual's policy: it can read that key and sign with it.
func (s *Server) NewKey(name, keyType string) keys.Transit {
	s.t.Helper()
	s.Call(http.MethodPost, "transit/keys/"+name, fmt.Sprintf(`{"type": %q}`, keyType))
	s.Call(http.MethodPut, "sys/policies/acl/"+name, fmt.Sprintf(`{"policy": %q}`, fmt.Sprintf(`
		path "transit/keys/%[1]s" { capabilities = ["read"] }
		path "transit/sign/%[1]s" { capabilities = ["update"] }`, name)))
	key := keys.Transit{URL: s.url + "transit/keys/" + name, TokenFile: filepath.Join(s.t.TempDir(), "token"), CAFile: s.caFile}
	require.NoError(s.t, os.WriteFile(key.TokenFile, []byte(s.NewToken(name)+"\n"), 0o600))
	return key
}

// NewToken makes another token for the key of that name.
func (s *Server) NewToken(name string) string {
	s.t.Helper()
	var created struct {
		Auth struct {
			Token string `json:"client_token"`
		} `json:"auth"`
	}
	answer := s.Call(http.MethodPost, "auth/token/create", fmt.Sprintf(`{"policies": [%q]}`, name))
	require.NoError(s.t, json.Unmarshal(answer, &created))
	return created.Auth.Token
}
