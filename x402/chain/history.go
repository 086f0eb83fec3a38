package chain

import (
	"errors"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A Commitment says how sure the network is of a block.
type Commitment string

// A confirmed block is enough to deliver a purchase. Only a finalized block is enough to pay out.
const (
	Confirmed Commitment = "confirmed"
	Finalized Commitment = "finalized"
)

// A Position is a block. Slot orders history and may skip numbers. Height skips none, so expiry is counted in it.
type Position struct {
	Slot   int64
	Height int64
}

// A Holding is the state of a wallet's USDC account.
type Holding struct {
	Exists bool
	// Blocked is set when the account is frozen, or was handed to another owner.
	Blocked bool
	Amount  usdc.Amount
	// Slot is the confirmed slot at which the account was read.
	Slot int64
}

// A Transaction is a transaction that has landed, and what it did to USDC accounts.
type Transaction struct {
	Signature TxID
	Slot      int64
	// MessageHash identifies what the payer authorized, whoever else has signed it since. Payments are claimed by it.
	MessageHash string
	// Failed is set if the transaction cost its fee and moved nothing.
	Failed bool
	// FeeLamports is the network's fee, in the smallest unit of the network's own coin.
	FeeLamports int64
	// Cost is all that the transaction took from its fee payer, in the same unit: the fee, and the rent of any account
	// that it opened.
	Cost int64
	// Memo is the transaction's last memo.
	Memo string
	// Changes is what each USDC account gained or lost.
	Changes map[Address]usdc.Amount
	// Owners gives the wallet that owns each account in Changes.
	Owners map[Address]Address
}

// ErrNotSeen means that the node has no such transaction now. It may still land.
var ErrNotSeen = errors.New("the transaction is not on the chain yet")

// A Mention is an entry in an account's history: a transaction that names the account.
type Mention struct {
	Signature TxID
	Slot      int64
	Failed    bool
	// Memo holds the transaction's memos as the node formats them. Some nodes leave it empty.
	Memo string
}
