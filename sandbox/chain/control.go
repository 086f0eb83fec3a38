package chain

import (
	"context"
	"errors"
	"fmt"

	"github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/rpc/jsonrpc"
)

// maxAdvanceBlocks is decades of a real cluster, and keeps heights exact in JavaScript.
const maxAdvanceBlocks = 1<<31 - 1

// Faults are the chances, each from 0 to 1, that the RPC misbehaves. The same
// seed and the same order of calls give the same faults.
type Faults struct {
	Seed uint64 `json:"seed,string"`
	// LostAnswer is the chance that a send which was not refused gets a hang-up
	// in place of its answer.
	LostAnswer float64 `json:"lostAnswer"`
	// DroppedSend is the chance that a send is acknowledged and forgotten.
	// Sending the transaction again can still land it.
	DroppedSend float64 `json:"droppedSend"`
	// LateLanding is the chance that a transaction waits for 1 to MaxLateBlocks
	// more blocks, though never beyond the last that its blockhash allows.
	LateLanding   float64 `json:"lateLanding"`
	MaxLateBlocks int     `json:"maxLateBlocks"`
	// FailedRead is the chance that a request with no send in it, such as a
	// simulation, gets HTTP 429, HTTP 503 or a hang-up.
	FailedRead float64 `json:"failedRead"`
	// CallsPerSecond, unless 0, is a provider's rate limit, shared by all callers. It allows bursts of a tenth of a
	// second's calls. A request beyond it gets HTTP 429, with each of the codes that providers use in turn.
	CallsPerSecond int `json:"callsPerSecond"`
	// AccountsPerCall, unless 0, is a provider's limit for getMultipleAccounts. A call beyond it gets HTTP 413.
	AccountsPerCall int `json:"accountsPerCall"`
}

// FaultCounts says how many faults of each kind have happened.
type FaultCounts struct {
	LostAnswers  int `json:"lostAnswer"`
	DroppedSends int `json:"droppedSend"`
	LateLandings int `json:"lateLanding"`
	FailedReads  int `json:"failedRead"`
	// OverRate and OverSize count the requests that CallsPerSecond and AccountsPerCall refused.
	OverRate int `json:"overRate"`
	OverSize int `json:"overSize"`
}

// SetFaults replaces the faults, until the chain stops. The zero value ends them.
func (c *Chain) SetFaults(ctx context.Context, f Faults) error {
	for _, chance := range []float64{f.LostAnswer, f.DroppedSend, f.LateLanding, f.FailedRead} {
		if valid := chance >= 0 && chance <= 1; !valid {
			return fmt.Errorf("set faults: the chance %v is not from 0 to 1", chance)
		}
	}
	if f.LateLanding > 0 && f.MaxLateBlocks < 1 {
		return errors.New("set faults: late landings need MaxLateBlocks of at least 1")
	}
	if f.CallsPerSecond < 0 || f.AccountsPerCall < 0 {
		return errors.New("set faults: a limit cannot be negative")
	}
	return c.call(ctx, "setFaults", nil, f)
}

// Injected counts the faults since Start.
func (c *Chain) Injected(ctx context.Context) (FaultCounts, error) {
	var counts FaultCounts
	err := c.call(ctx, "injected", &counts)
	return counts, err
}

// Advance makes that many blocks at once. Accepted transactions land in the
// first unless they are held or late, and finality and expiry follow as usual.
func (c *Chain) Advance(ctx context.Context, blocks int) error {
	if blocks < 0 || blocks > maxAdvanceBlocks {
		return fmt.Errorf("advance the chain: %d is not from 0 to %d blocks", blocks, maxAdvanceBlocks)
	}
	return c.call(ctx, "advance", nil, blocks)
}

// Hold keeps accepted transactions from landing, until Release or a restart.
// Blocks go on, so one that is held for long enough expires.
func (c *Chain) Hold(ctx context.Context) error { return c.call(ctx, "hold", nil, true) }

// Release lets held transactions land, from the next block on.
func (c *Chain) Release(ctx context.Context) error { return c.call(ctx, "hold", nil, false) }

func (c *Chain) blockhash(ctx context.Context) (solana.Hash, error) {
	var hash solana.Hash
	err := c.call(ctx, "blockhash", &hash)
	return hash, err
}

// call runs a method of the adapter's control.mjs. result may be nil.
func (c *Chain) call(ctx context.Context, method string, result any, params ...any) error {
	response, err := c.control.CallRaw(ctx, &jsonrpc.RPCRequest{JSONRPC: "2.0", ID: 1, Method: method, Params: params})
	switch {
	case ctx.Err() != nil && err != nil:
		return context.Cause(ctx)
	case err != nil:
		// The client's own error would reveal the secret control path.
		return fmt.Errorf("the chain at %s did not answer %q", c.URL, method)
	case response.Error != nil:
		return errors.New(response.Error.Message)
	case result == nil:
		return nil
	}
	return response.GetObject(result)
}
