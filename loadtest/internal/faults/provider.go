package faults

import (
	"github.com/wayfare-market/wayfare/sandbox/chain"
)

// The limits of a provider's small plan, which replicas and buyers share. A busy run wants several times this rate,
// and a round of payouts more accounts.
const (
	callsPerSecond  = 200
	accountsPerCall = 2
)

func withProviderLimits(f chain.Faults) chain.Faults {
	f.CallsPerSecond, f.AccountsPerCall = callsPerSecond, accountsPerCall
	return f
}

func refusedByProvider(rpc chain.FaultCounts) []tally {
	return []tally{{"RPC call over the provider's rate", rpc.OverRate}, {"RPC call with too many accounts", rpc.OverSize}}
}
