package chain

// Fees are what a market's transactions cost it on one network, in native units, such as lamports.
type Fees struct {
	// PerCoin is how many native units make one whole coin.
	PerCoin int64
	// Payment is the fee of one x402 payment, and Payout that of a batch with a single transfer.
	Payment, Payout int64
}
