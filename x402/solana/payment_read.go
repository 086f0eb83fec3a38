package solana

import (
	"encoding/binary"
	"encoding/json"

	sol "github.com/gagliardetto/solana-go"
	"github.com/gagliardetto/solana-go/programs/token"
	x402 "github.com/x402-foundation/x402/go/v2"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm"

	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/wire"
)

var errUnreadable = chain.Reject(chain.Malformed, "Cannot read the payment's transaction.")

// Read builds the facilitator's terms again from the quote, and never passes on the terms that the caller sent.
func (a *acceptor) Read(quote chain.Quote, payload map[string]any) (chain.Authorization, error) {
	encoded, _ := payload["transaction"].(string)
	tx, err := svm.DecodeTransaction(encoded)
	if err != nil {
		return nil, errUnreadable
	}
	p := &payment{acceptor: a, quote: quote, tx: tx}
	if p.claim, err = a.readTransfer(tx, quote); err != nil {
		return nil, err
	}
	// The fee payer is the transaction's own, because a facilitator may have changed its fee payer since the quote.
	// That is safe: a facilitator refuses a fee payer that is not its own.
	terms := a.termsWith(quote, p.feePayer())
	if p.terms, err = json.Marshal(terms); err != nil {
		return nil, err
	}
	p.payload, err = json.Marshal(x402.PaymentPayload{
		X402Version: wire.Version, Accepted: terms, Payload: (&svm.ExactSvmPayload{Transaction: encoded}).ToMap(),
	})
	return p, err
}

// transferCheckedBytes is the instruction's tag, an amount and the decimals.
const transferCheckedBytes = 1 + 8 + 1

func isTransferChecked(instruction sol.CompiledInstruction) bool {
	return len(instruction.Data) == transferCheckedBytes && instruction.Data[0] == token.Instruction_TransferChecked
}

// readTransfer checks everything that the gate's guarantees rest on, since a facilitator may allow more.
func (a *acceptor) readTransfer(tx *sol.Transaction, quote chain.Quote) (none chain.Claim, _ error) {
	var transfers []sol.CompiledInstruction
	var memos []string
	for _, instruction := range tx.Message.Instructions {
		switch program, _ := tx.Message.Program(instruction.ProgramIDIndex); program {
		case sol.SystemProgramID:
			// The system program can attach a durable nonce. Such a transaction never expires, so its outcome could
			// stay unknown for ever. A missing program comes here too, since the system program's id is all zeros.
			return none, chain.Reject(chain.Malformed, "The transaction may call neither the system program nor a missing one.")
		case sol.TokenProgramID:
			transfers = append(transfers, instruction)
		case sol.MemoProgramID:
			memos = append(memos, string(instruction.Data))
		}
	}
	if len(transfers) != 1 || !isTransferChecked(transfers[0]) {
		return none, chain.Reject(chain.Malformed, "The transaction must hold exactly one TransferChecked.")
	}
	accounts, err := transfers[0].ResolveInstructionAccounts(&tx.Message)
	if err != nil || len(accounts) < 4 {
		return none, chain.Reject(chain.Malformed, "The transfer's accounts must be in the transaction itself.")
	}
	source, destination, payer := accounts[0].PublicKey, accounts[2].PublicKey, accounts[3].PublicKey
	amount, price := binary.LittleEndian.Uint64(transfers[0].Data[1:]), uint64(max(quote.Amount, 0))
	switch {
	case len(memos) != 1 || memos[0] != quote.ID:
		return none, chain.Reject(chain.WrongQuote, "The transaction's memo is not this quote's.")
	case destination != a.node.network.tokenAccount(quote.PayTo) || source == destination:
		return none, chain.Reject(chain.Malformed, "The transfer does not bring USDC to %s.", quote.PayTo)
	case amount < price:
		return none, chain.Reject(chain.Underpaid, "The transfer is less than the price of %s.", quote.Amount)
	case amount > price || price == 0:
		return none, chain.Reject(chain.Malformed, "The transfer must be exactly the price that was asked.")
	}
	hash, err := svm.MessageHash(tx)
	if err != nil {
		return none, errUnreadable
	}
	return chain.Claim{
		QuoteID: quote.ID, MessageHash: hash, Payer: chain.SolanaAddress(payer), Source: chain.SolanaAddress(source),
		Fee: feeOf(&tx.Message),
	}, nil
}
