package wire

import (
	"fmt"
	"strings"

	"github.com/wayfare-market/wayfare/x402/chain"
)

// SignInExtension is the key of a SignInOffer among the extensions of a 402.
const SignInExtension = "sign-in-with-x"

// A Challenge is what a seller asks a wallet to sign.
type Challenge struct {
	Domain         string `json:"domain"`
	URI            string `json:"uri"`
	Statement      string `json:"statement"`
	Version        string `json:"version"`
	Nonce          string `json:"nonce"`
	IssuedAt       string `json:"issuedAt"`
	ExpirationTime string `json:"expirationTime"`
	RequestID      string `json:"requestId"`
}

// A SignInChain is a network whose keys may sign.
type SignInChain struct {
	ChainID string `json:"chainId"`
	Type    string `json:"type"`
}

// A SignInOffer is the extension in a 402.
type SignInOffer struct {
	Info            Challenge     `json:"info"`
	SupportedChains []SignInChain `json:"supportedChains"`
	Schema          struct {
		Type     string   `json:"type"`
		Required []string `json:"required"`
	} `json:"schema"`
}

// OfferSignIn invites the wallets of one network to sign challenge.
func OfferSignIn(challenge Challenge, network string) SignInOffer {
	offer := SignInOffer{Info: challenge, SupportedChains: []SignInChain{ChainOf(network)}}
	offer.Schema.Type = "object"
	offer.Schema.Required = []string{"domain", "address", "uri", "version", "chainId", "type", "nonce", "issuedAt", "signature"}
	return offer
}

// ChainOf describes the signatures of the network with that CAIP-2 identifier.
// For a network of an unknown family the type is empty, and so matches no seller's offer.
func ChainOf(network string) SignInChain {
	described := SignInChain{ChainID: network}
	if family, err := chain.FamilyOf(network); err == nil {
		described.Type = family.SignatureType()
	}
	return described
}

// A SignIn is the wallet's answer.
type SignIn struct {
	Challenge
	SignInChain
	Address   chain.Address `json:"address"`
	Signature string        `json:"signature"`
}

// Message is the text that is signed, in the layout of CAIP-122, which Sign In With Solana follows.
func (s SignIn) Message() []byte {
	_, reference, _ := strings.Cut(s.ChainID, ":")
	return fmt.Appendf(nil, "%s wants you to sign in with your %s account:\n%s\n\n%s\n\n"+
		"URI: %s\nVersion: %s\nChain ID: %s\nNonce: %s\nIssued At: %s\nExpiration Time: %s\nRequest ID: %s",
		s.Domain, s.Address.Family(), s.Address, s.Statement,
		s.URI, s.Version, reference, s.Nonce, s.IssuedAt, s.ExpirationTime, s.RequestID)
}
