package keys

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Transit says where a key is in the transit engine of Vault or OpenBao.
type Transit struct {
	// URL is the key's own, such as https://vault.example:8200/v1/transit/keys/treasury.
	URL string `json:"url"`
	// TokenFile is read at each call, so an agent that renews the token may replace the file.
	TokenFile string `json:"token_file"`
	// CAFile holds the authorities that may vouch for the server. They default to the system's.
	CAFile string `json:"ca_file,omitempty"`
}

// A transitKey is one version of a key. Each version is another wallet, so rotating the key at the server changes
// nothing for the signer until the new version is added to its ring.
type transitKey struct {
	Transit
	Version int `json:"version"`
	address chain.Address
}

const (
	transitTimeout  = 10 * time.Second
	maxTransitBytes = 1 << 20
)

// AddTransit adds the latest version of an Ed25519 key, after checking that it signs, and returns its address.
// Adding a version again replaces where it is found, as after the server has moved.
func (r Ring) AddTransit(ctx context.Context, where Transit) (chain.Address, error) {
	var found struct {
		Type    string `json:"type"`
		Derived bool   `json:"derived"`
		Latest  int    `json:"latest_version"`
		// Its values have another form for other types of key.
		Keys map[string]json.RawMessage `json:"keys"`
	}
	if err := callTransit(ctx, where, "keys", nil, &found); err != nil {
		return chain.Address{}, err
	}
	var latest struct {
		PublicKey []byte `json:"public_key"`
	}
	usable := found.Type == "ed25519" && !found.Derived &&
		json.Unmarshal(found.Keys[strconv.Itoa(found.Latest)], &latest) == nil && len(latest.PublicKey) == ed25519.PublicKeySize
	if !usable {
		return chain.Address{}, fmt.Errorf("%s must be of type ed25519, and not derived: its type is %.40q", where.URL, found.Type)
	}
	key := transitKey{Transit: where, Version: found.Latest, address: chain.SolanaAddress([32]byte(latest.PublicKey))}
	if _, err := key.Sign(ctx, []byte("Wayfare checks that this key signs.")); err != nil {
		return chain.Address{}, err
	}
	return key.address, r.write(key.address, entry{Transit: &key})
}

// Address implements chain.Signer.
func (k transitKey) Address() chain.Address { return k.address }

// Sign implements chain.Signer.
func (k transitKey) Sign(ctx context.Context, message []byte) ([]byte, error) {
	request, err := json.Marshal(struct {
		Input   []byte `json:"input"`
		Version int    `json:"key_version"`
	}{message, k.Version})
	if err != nil {
		return nil, err
	}
	var signed struct {
		// Signature is like "vault:v1:BASE64".
		Signature string `json:"signature"`
	}
	if err := callTransit(ctx, k.Transit, "sign", request, &signed); err != nil {
		return nil, err
	}
	signature, err := base64.StdEncoding.DecodeString(signed.Signature[strings.LastIndex(signed.Signature, ":")+1:])
	// A key that was deleted and made again has the same name and version, and is another wallet.
	if err != nil || !ed25519.Verify(k.address.Bytes(), message, signature) {
		return nil, fmt.Errorf("%s is no longer the key of %s", k.URL, k.address)
	}
	return signature, nil
}

// callTransit reads the key, or posts body to the engine's action for it, and decodes the answer's data.
func callTransit[Data any](ctx context.Context, t Transit, action string, body []byte, data *Data) error {
	request, err := t.request(ctx, action, body)
	if err != nil {
		return err
	}
	client, err := t.client()
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("reach the transit engine: %w", err)
	}
	defer response.Body.Close()
	answer := struct {
		Data   *Data    `json:"data"`
		Errors []string `json:"errors"`
	}{Data: data}
	unread := json.NewDecoder(io.LimitReader(response.Body, maxTransitBytes)).Decode(&answer)
	if response.StatusCode != http.StatusOK {
		reason := strings.Fields(strings.Join(append([]string{response.Status}, answer.Errors...), ": "))
		return fmt.Errorf("%s answered %.300s", request.URL, strings.Join(reason, " "))
	}
	if unread != nil {
		return fmt.Errorf("read the answer of %s: %w", request.URL, unread)
	}
	return nil
}

func (t Transit) request(ctx context.Context, action string, body []byte) (*http.Request, error) {
	u, err := url.Parse(t.URL)
	private := err == nil && u.User == nil && u.RawQuery == "" &&
		(u.Scheme == "https" || u.Scheme == "http" && netguard.IsLoopbackURL(t.URL))
	if !private || !strings.HasPrefix(u.Path, "/v1/") || path.Base(path.Dir(u.Path)) != "keys" {
		return nil, errors.New("a transit key's URL is like https://HOST:8200/v1/transit/keys/NAME, with http for loopback only")
	}
	u.Path = path.Join(path.Dir(path.Dir(u.Path)), action, path.Base(u.Path))
	token, err := os.ReadFile(t.TokenFile)
	if err != nil {
		// The message leaves the path out, because it may be the token itself, given by mistake.
		return nil, fmt.Errorf("cannot read the file with the transit engine's token: %w", errors.Unwrap(err))
	}
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ctx, method, u.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("X-Vault-Token", strings.TrimSpace(string(token)))
	// A Vault Agent or Proxy may require it.
	request.Header.Set("X-Vault-Request", "true")
	return request, nil
}

func (t Transit) client() (*http.Client, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if t.CAFile != "" {
		text, err := os.ReadFile(t.CAFile)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s holds no certificate", t.CAFile)
		}
	}
	return &http.Client{
		Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}, Timeout: transitTimeout,
		// The token would follow a redirect to wherever it led.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}
