package chain

// A Draft is a batch that its treasury has signed, and its fee payer has not yet. It holds what the transaction is
// built from, and not its bytes, so neither party signs bytes that the other made.
type Draft struct {
	From      Address    `json:"from"`
	FeePayer  Address    `json:"fee_payer"`
	Transfers []Transfer `json:"transfers"`
	// Anchor is what makes the transaction expire. On Solana it is a blockhash.
	Anchor string `json:"anchor"`
	// Memo is random, and tells this batch from every other.
	Memo string `json:"memo"`
	// Signature is From's.
	Signature []byte `json:"signature"`
	// MessageHash identifies what From authorized. The transaction's id does not, since the fee payer chooses that.
	MessageHash string `json:"message_hash"`
	// SignedSlot and LastValidHeight are as in Batch.
	SignedSlot      int64 `json:"signed_slot"`
	LastValidHeight int64 `json:"last_valid_height"`
}
