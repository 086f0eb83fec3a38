package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/x402/solana"
)

var signingLine = regexp.MustCompile(`"signing","url":"(.+?)"`)

// A Signer is the market's `wayfared signer serve`. It starts again at the same URL.
type Signer struct {
	daemon
	Dir, URL, TokenFile string
	Identity            custody.Identity
	// Admins are the keys of its first two admins.
	Admins []solana.Key
}

// Start returns once the signer answers.
func (s *Signer) Start(ctx context.Context) error {
	_, err := s.start(ctx, signingLine)
	return err
}

// startSigner makes the signer as an operator would, with limits that a scenario meets only if it lowers them.
func (r *Rig) startSigner(ctx context.Context, treasury solana.Key) error {
	// A socket's path may have only about 100 bytes, which the rig's own folder could exceed.
	sockets, err := os.MkdirTemp("", "signer")
	if err != nil {
		return err
	}
	r.stops = append(r.stops, func() { _ = os.RemoveAll(sockets) })
	s := &Signer{
		Dir: r.path("signer"), URL: "unix:" + sockets + "/socket", TokenFile: r.path("signer/" + custody.TokenFile),
		Admins: []solana.Key{solana.NewKey(), solana.NewKey()},
	}
	s.daemon = daemon{
		program: r.config.Program, logPath: r.path("signer.log"),
		args: []string{"signer", "serve", "--dir", s.Dir, "--listen", s.URL, "--rpc-url", r.Chain.URL},
	}
	r.Signer, r.stops = s, append(r.stops, s.Kill)
	var output bytes.Buffer
	create := command(r.config.Program, slices.Concat([]string{
		"signer", "init", "--json", "--dir", s.Dir, "--network", "devnet", "--public-url", r.URL,
		"--key-file", r.path("treasury.json"), "--admin", s.Admins[0].Address().String(), "--admin", s.Admins[1].Address().String(),
		"--payout-limit", "100000", "--daily-limit", "1000000", "--hot-limit", "1000000",
	}, r.config.SignerFlags)...)
	create.Stdout = &output
	if err := os.WriteFile(r.path("treasury.json"), solana.FormatKey(treasury), 0o600); err != nil {
		return err
	}
	var made struct {
		Identity custody.Identity `json:"identity"`
	}
	if err := errors.Join(child.Run(ctx, create), json.Unmarshal(output.Bytes(), &made)); err != nil {
		return fmt.Errorf("make the signer: %w", err)
	}
	s.Identity = made.Identity
	return s.Start(ctx)
}
