package chain

import (
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A Transfer sends USDC from a treasury to a wallet.
type Transfer struct {
	To     Address
	Amount usdc.Amount
	// OpensAccount is set if the wallet has no USDC account yet, so that the transfer must open one.
	OpensAccount bool
}

// A Batch is a signed transaction that makes several transfers. Sending the same Batch twice pays only once.
type Batch struct {
	Signature   TxID
	Transaction []byte
	// SignedSlot is no later than any slot that could hold the transaction.
	SignedSlot int64
	// LastValidHeight is the height after which the transaction can no longer land.
	LastValidHeight int64
}

// A BatchState is what the chain shows of a Batch.
type BatchState int

// The states of a batch.
const (
	// BatchPending has been seen, but is not final yet.
	BatchPending BatchState = iota
	// BatchUnseen has not been seen and can still land, so it should be sent again.
	BatchUnseen
	// BatchFinal is in a finalized block, where it may have failed.
	BatchFinal
	// BatchExpired has not been seen, and finalized blocks are past the last that could hold it.
	BatchExpired
)
