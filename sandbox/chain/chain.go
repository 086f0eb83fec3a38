// Package chain runs a private Solana cluster: LiteSVM, with the real token
// programs, behind a JSON-RPC adapter on loopback. It announces devnet and
// devnet's USDC.
//
// Whatever the chain has reported stays true across a restart or a kill. A
// message lands at most once, and within 150 blocks of its blockhash. Finalized
// trails confirmed by 32 blocks and, as on a real node, is the default
// commitment of reads, simulations and preflight checks.
//
// It has no forks, durable nonces, subscriptions or jsonParsed encoding.
package chain

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/rpc/jsonrpc"

	"github.com/wayfare-market/wayfare/internal/child"
)

const (
	// Network is the CAIP-2 name that the chain answers to, which is devnet's.
	Network = "solana:EtWTRABZaYq6iMfeYKouRu166VU2xqa1"
	// FinalityBlocks is how far finalized trails confirmed.
	FinalityBlocks = 32
	// BlockhashLifetimeBlocks is how many blocks after its own a blockhash can land in.
	BlockhashLifetimeBlocks = 150

	mintDecimals    = 6
	defaultSlotTime = 100 * time.Millisecond
)

// Mint is the address of USDC, on devnet and here.
var Mint = solana.MustPublicKeyFromBase58("4zMMC9srt5Ri5X14GAgXhaHii3GnPAEERYPJgZJDncDU")

// Config says where and how fast a chain runs.
type Config struct {
	// Dir holds the chain's state. One chain at a time can use it.
	Dir string
	// Listen is a loopback host and port. If it is empty, the chain takes the
	// address that it last had in Dir or, if that is busy, any free port.
	Listen string
	// Progress, which may be nil, is written to during an install.
	Progress io.Writer
	// SlotTime is the time between blocks; 100 ms by default. With a very long
	// one, only Advance and the faucet's methods move the chain.
	SlotTime time.Duration
	// LandingDelay is the least time for which an accepted transaction waits for
	// a block. The default, half of SlotTime, makes the mean wait one slot.
	LandingDelay time.Duration
}

// Chain is a running chain. Its methods may be called concurrently.
type Chain struct {
	// URL is the JSON-RPC endpoint.
	URL string

	process *child.Process
	control jsonrpc.RPCClient
	faucet  solana.PrivateKey
	serial  atomic.Uint32
}

// settings is what the adapter's main.mjs reads.
type settings struct {
	Dir            string           `json:"dir"`
	Faucet         solana.PublicKey `json:"faucet"`
	Mint           solana.PublicKey `json:"mint"`
	Decimals       int              `json:"decimals"`
	SlotMS         int64            `json:"slotMs"`
	LandingDelayMS int64            `json:"landingDelayMs"`
	ControlPath    string           `json:"controlPath"`
}

// Start resumes the chain in cfg.Dir, or begins one, and returns once it
// answers. ctx bounds the start only: the chain runs until Stop.
func Start(ctx context.Context, cfg Config) (*Chain, error) {
	c, err := start(ctx, cfg)
	if err != nil {
		return nil, fmt.Errorf("start the chain: %w", err)
	}
	return c, nil
}

func start(ctx context.Context, cfg Config) (*Chain, error) {
	cfg.SlotTime = cmp.Or(cfg.SlotTime, defaultSlotTime)
	cfg.LandingDelay = cmp.Or(cfg.LandingDelay, cfg.SlotTime/2)
	switch {
	case cfg.Dir == "":
		return nil, errors.New("no folder was given for its state")
	case cfg.SlotTime < time.Millisecond || cfg.SlotTime > 24*time.Hour:
		return nil, fmt.Errorf("the slot time is %s, and must be from 1ms to 24h", cfg.SlotTime)
	case cfg.LandingDelay < 0:
		return nil, fmt.Errorf("the landing delay is %s, and cannot be negative", cfg.LandingDelay)
	}
	node, script, err := install(ctx, cfg.Progress)
	if err != nil {
		return nil, err
	}
	logPath := filepath.Join(cfg.Dir, "chain.log")
	c, err := launch(ctx, cfg, exec.Command(node, script), logPath)
	if err != nil {
		return nil, err
	}
	// The socket already listens, so this call waits until the adapter serves it or dies.
	if _, err := c.blockhash(ctx); err != nil {
		c.Stop()
		if output, _ := os.ReadFile(logPath); len(output) > 0 {
			return nil, fmt.Errorf("the adapter ended:\n%s", output)
		}
		return nil, err
	}
	return c, nil
}

// launch hands the socket and the folder's lock to the adapter and keeps no
// copy, so both last exactly as long as it does.
func launch(ctx context.Context, cfg Config, cmd *exec.Cmd, logPath string) (*Chain, error) {
	lock, err := lockDir(ctx, cfg.Dir)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	faucet, err := faucetKey(cfg.Dir)
	if err != nil {
		return nil, err
	}
	socket, address, err := listen(cfg.Dir, cfg.Listen)
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	// Only this process knows the path, so other clients of the RPC cannot steer the chain.
	controlPath := "/control/" + rand.Text()
	encoded, err := json.Marshal(settings{
		Dir:            cfg.Dir,
		Faucet:         faucet.PublicKey(),
		Mint:           Mint,
		Decimals:       mintDecimals,
		SlotMS:         cfg.SlotTime.Milliseconds(),
		LandingDelayMS: cfg.LandingDelay.Milliseconds(),
		ControlPath:    controlPath,
	})
	if err != nil {
		return nil, err
	}
	cmd.Env = append(os.Environ(), "WAYFARE_CHAIN_SETTINGS="+string(encoded))
	cmd.ExtraFiles = []*os.File{socket, lock}
	cmd.Stdout, cmd.Stderr = log, log
	process, err := child.Start(cmd)
	if err != nil {
		return nil, err
	}
	url := "http://" + address
	control := jsonrpc.NewClientWithOpts(url+controlPath, &jsonrpc.RPCClientOpts{
		HTTPClient: &http.Client{Transport: &http.Transport{}},
	})
	return &Chain{URL: url, process: process, control: control, faucet: faucet}, nil
}

// Stop ends the chain and waits until it is gone. It may be called again.
func (c *Chain) Stop() {
	c.process.Stop()
	c.control.Close()
}

// Done is closed once the chain has ended, by Stop or otherwise. The cause of a
// crash is in chain.log, in the chain's folder.
func (c *Chain) Done() <-chan struct{} { return c.process.Done() }
