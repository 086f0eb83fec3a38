package gate

import (
	"encoding/binary"
	"encoding/json"
	"net/http"

	sol "github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/programs/token"
	x402 "github.com/x402-foundation/x402/go/v2"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm"

	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// shown is a payment as a request carries it: well-formed and quoted for that
// request, but not yet verified.
type shown struct {
	payment Payment
	quote   quote
	tx      *sol.Transaction
	// payload and terms are what the facilitator is given.
	payload, terms []byte
}

var errVersion1 = &RefusalError{http.StatusBadRequest, UnsupportedVersion, "This server speaks x402 version 2: send the payment in PAYMENT-SIGNATURE."}

func (g *Gate) readPayment(r *http.Request) (shown, error) {
	header := r.Header.Get(wire.PaymentHeader)
	if header == "" {
		if r.Header.Get(wire.Version1Header) != "" {
			return shown{}, errVersion1
		}
		return shown{}, askToPay(PaymentRequired, "This request has a price.")
	}
	var payload x402.PaymentPayload
	if err := wire.Decode(header, &payload); err != nil {
		return shown{}, malformed("Cannot read PAYMENT-SIGNATURE: %v.", err)
	}
	if payload.X402Version != wire.Version {
		return shown{}, errVersion1
	}
	quoteToken, _ := payload.Accepted.Extra["quote"].(string)
	q, err := g.quoteFor(r, quoteToken)
	if err != nil {
		return shown{}, err
	}
	encoded, _ := payload.Payload["transaction"].(string)
	tx, err := svm.DecodeTransaction(encoded)
	if err != nil {
		return shown{}, malformed("Cannot read the payment's transaction.")
	}
	s := shown{quote: q, tx: tx}
	if s.payment, err = g.readTransfer(tx, q); err != nil {
		return shown{}, err
	}
	// Facilitators rotate their fee payers, and refuse one that is not theirs.
	terms := g.terms(q, tx.Message.AccountKeys[0].String())
	if s.terms, err = json.Marshal(terms); err != nil {
		return shown{}, err
	}
	s.payload, err = json.Marshal(x402.PaymentPayload{
		X402Version: wire.Version, Accepted: terms, Payload: (&svm.ExactSvmPayload{Transaction: encoded}).ToMap(),
	})
	return s, err
}

// quoteFor returns the quote in token if this seller gave it for r.
func (g *Gate) quoteFor(r *http.Request, token string) (quote, error) {
	request, err := hashRequest(r)
	if err != nil {
		return quote{}, err
	}
	q, ok := g.openQuote(token)
	if !ok {
		return quote{}, &RefusalError{http.StatusBadRequest, UnknownQuote, "The quote is not one of this seller's, or its key was dropped. Send back the terms of the 402 unchanged."}
	}
	if q.Request != request {
		return quote{}, askToPay(WrongRequest, "That was quoted for another request, and is still good for it.")
	}
	return q, nil
}

// transferCheckedBytes is the instruction's tag, an amount and the decimals.
const transferCheckedBytes = 1 + 8 + 1

// readTransfer checks what the gate's own guarantees rest on, whatever the facilitator allows.
func (g *Gate) readTransfer(tx *sol.Transaction, q quote) (Payment, error) {
	var transfers []sol.CompiledInstruction
	var memos []string
	for _, instruction := range tx.Message.Instructions {
		switch program, _ := tx.Message.Program(instruction.ProgramIDIndex); program {
		case sol.SystemProgramID:
			// A durable nonce never expires, so its outcome could stay unknown for ever.
			return Payment{}, malformed("The transaction may call neither the system program nor a missing one.")
		case sol.TokenProgramID:
			transfers = append(transfers, instruction)
		case sol.MemoProgramID:
			memos = append(memos, string(instruction.Data))
		}
	}
	if len(transfers) != 1 || len(transfers[0].Data) != transferCheckedBytes || transfers[0].Data[0] != token.Instruction_TransferChecked {
		return Payment{}, malformed("The transaction must hold exactly one TransferChecked.")
	}
	accounts, err := transfers[0].ResolveInstructionAccounts(&tx.Message)
	if err != nil || len(accounts) < 4 {
		return Payment{}, malformed("The transfer's accounts must be in the transaction itself.")
	}
	source, destination, payer := chain.SolanaAddress(accounts[0].PublicKey), chain.SolanaAddress(accounts[2].PublicKey), chain.SolanaAddress(accounts[3].PublicKey)
	amount, price := binary.LittleEndian.Uint64(transfers[0].Data[1:]), uint64(max(q.Amount, 0))
	switch {
	case len(memos) != 1 || memos[0] != q.id():
		return Payment{}, askToPay(WrongRequest, "The transaction's memo is not this quote's.")
	case destination != g.config.Chain.Network().TokenAccount(g.payTo) || source == destination:
		return Payment{}, malformed("The transfer does not bring USDC to %s.", g.payTo)
	case amount < price:
		return Payment{}, askToPay(Underpaid, "The transfer is less than the price of "+q.Amount.String()+".")
	case amount > price || price == 0:
		return Payment{}, malformed("The transfer must be exactly the price that was asked.")
	}
	hash, err := svm.MessageHash(tx)
	if err != nil {
		return Payment{}, malformed("Cannot read the payment's transaction.")
	}
	return Payment{Purchase: Purchase{ID: q.id(), Payer: payer, Amount: q.Amount}, MessageHash: hash, Source: source, State: Claimed}, nil
}
