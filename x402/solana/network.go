// Package solana is everything that Wayfare does on Solana: it reads USDC accounts and their history, signs and accepts
// x402 payments, and builds batches of payouts. No other part of the product imports solana-go. What crosses the
// boundary is in the types of package chain.
//
// A failed call is never taken for an answer. The package reports a transaction as absent only if a node that has seen
// every block which could hold it says so.
package solana

import (
	"fmt"

	sol "github.com/gagliardetto/solana-go"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm"

	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Network is a Solana cluster and its USDC.
type Network struct {
	Name string
	// ID is the CAIP-2 identifier that x402 uses.
	ID   string
	USDC sol.PublicKey
}

// The networks that x402 clients pay on. The sandbox announces Devnet.
var (
	Mainnet = Network{"mainnet", svm.SolanaMainnetCAIP2, sol.MustPublicKeyFromBase58(svm.USDCMainnetAddress)}
	Devnet  = Network{"devnet", svm.SolanaDevnetCAIP2, sol.MustPublicKeyFromBase58(svm.USDCDevnetAddress)}
)

// NetworkNamed returns the network with that name or CAIP-2 identifier.
func NetworkNamed(name string) (Network, error) {
	for _, network := range []Network{Mainnet, Devnet} {
		if name == network.Name || name == network.ID {
			return network, nil
		}
	}
	return Network{}, fmt.Errorf("unknown network %q: use mainnet or devnet", name)
}

// TokenAccount is the address of the account that holds owner's USDC.
func (n Network) TokenAccount(owner chain.Address) chain.Address {
	return chain.SolanaAddress(n.tokenAccount(owner))
}

func (n Network) tokenAccount(owner chain.Address) sol.PublicKey {
	// The search fails only if 255 hashes in a row fall on the curve.
	address, _, _ := sol.FindAssociatedTokenAddress(PublicKey(owner), n.USDC)
	return address
}
