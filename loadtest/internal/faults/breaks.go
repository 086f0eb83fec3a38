package faults

import "github.com/wayfare-market/wayfare/loadtest/internal/rig"

// breaks are the defects that -break builds into wayfared, to show that the model finds them.
var breaks = map[string][]rig.Patch{
	// A payment that is sent twice is claimed twice.
	"claim": {
		{File: "x402/gate/claim.go", Old: "ID: claim.QuoteID,", New: `ID: claim.QuoteID + time.Now().Format(".000000000")[1:],`},
		{File: "x402/gate/settle.go", Old: "QuoteID: p.ID,", New: "QuoteID: p.ID[:32],"},
		{File: "migrations/002_payments.sql", Old: "message_hash     text NOT NULL UNIQUE", New: "message_hash text NOT NULL"},
		{File: "migrations/002_payments.sql", Old: "signature        text UNIQUE", New: "signature text"},
	},
	// A payout is signed again as soon as its transaction is not seen, although that can still land.
	"resign": {
		{File: "x402/solana/batch.go", Old: "final.Height > batch.LastValidHeight", New: "final.Height > 0"},
	},
}
