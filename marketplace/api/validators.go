package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// A Stake is the request to add to a wallet's stake, and its answer.
type Stake struct {
	Amount usdc.Amount `json:"amount"`
	// Reads is the N of the newest wayfare/vN that the caller reads. The market sets it from the request's address.
	Reads int `json:"-"`
}

// A Validator is a wallet's stake, and the disputes that wait for its verdict.
type Validator struct {
	Wallet string      `json:"wallet"`
	Stake  usdc.Amount `json:"stake"`
	// ReturnsAt is the earliest that a stake which was asked back goes to the wallet's balance.
	ReturnsAt *time.Time `json:"returns_at,omitempty"`
	// Cases are the twenty that are due first.
	Cases []Case `json:"cases"`
}

// A Case is a disputed delivery, and the hidden input to replay it with.
type Case struct {
	Bounty string            `json:"bounty"`
	Source Source            `json:"source"`
	Inputs map[string]string `json:"inputs"`
	DueAt  time.Time         `json:"due_at"`
	// Intent is the task that the delivery must do, and Expected the text that the answer to Inputs must hold, if any.
	Intent   string    `json:"intent"`
	Expected string    `json:"expected,omitempty"`
	Fit      BountyFit `json:"fit"`
	Trials   []Trial   `json:"trials"`
}

// An Attestation is a validator's signed verdict on a case.
type Attestation struct {
	Works bool `json:"works"`
	// Looked says that somebody read the answer and compared it with the intent.
	// A verdict of Works needs it, unless the case's fit is FitMet.
	Looked bool `json:"looked,omitempty"`
	// Signature is the wallet's, in base58, of the VerdictMessage.
	Signature string `json:"signature"`
}

// A Verdict is what a validator that was drawn has signed. Works is absent if it stayed silent.
type Verdict struct {
	Validator string      `json:"validator"`
	Works     *bool       `json:"works,omitempty"`
	Looked    bool        `json:"looked,omitempty"`
	Message   string      `json:"message,omitempty"`
	Signature string      `json:"signature,omitempty"`
	Slashed   usdc.Amount `json:"slashed,omitempty"`
}

// VerdictMessage is the text that a validator signs, and that anybody can check its signature against.
func VerdictMessage(bounty, digest string, works bool) string {
	return strings.Join([]string{"Wayfare verdict", fmt.Sprintf("bounty: %q", bounty), fmt.Sprintf("skill: %q", digest), fmt.Sprintf("works: %t", works)}, "\n")
}

// A ValidatorClient makes the calls of a wallet that stakes, and judges disputed bounties.
type ValidatorClient struct{ client Client }

// AsValidator returns a validator's calls, for the same wallet and market.
func (c Client) AsValidator() ValidatorClient { return ValidatorClient{c} }

// Validator returns the wallet's own standing.
func (v ValidatorClient) Validator(ctx context.Context) (Validator, error) {
	return signed[Validator](ctx, v.client, http.MethodGet, "/v1/validator"+saysFormat, nil)
}

// Stake adds to the wallet's stake, and calls off an Unstake.
func (v ValidatorClient) Stake(ctx context.Context, amount usdc.Amount) (wallet.Receipt, error) {
	_, receipt, err := buy[Stake](ctx, v.client, "/v1/validator/stake"+saysFormat, Stake{Amount: amount}, amount)
	return receipt, err
}

// Unstake asks for the whole stake back.
func (v ValidatorClient) Unstake(ctx context.Context) (Validator, error) {
	return signed[Validator](ctx, v.client, http.MethodDelete, "/v1/validator/stake", nil)
}

// Attest gives the wallet's verdict on a case, for good.
func (v ValidatorClient) Attest(ctx context.Context, bounty string, attestation Attestation) (Bounty, error) {
	return signed[Bounty](ctx, v.client, http.MethodPost, bountyPath(bounty)+"/verdicts", attestation)
}
