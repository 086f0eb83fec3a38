package solana

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	sol "github.com/gagliardetto/solana-go"
	computebudget "github.com/gagliardetto/solana-go/programs/compute-budget"
	"github.com/gagliardetto/solana-go/rpc"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm"

	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	signatureLamports = 5_000
	// A transaction that sets no limit is given, and pays for, this many compute units for each instruction.
	// An instruction of a built-in program, such as the compute budget's, is given fewer.
	instructionUnits, builtinUnits = 200_000, 3_000
	transactionUnits               = 1_400_000
	tokenAccountBytes              = 165
)

// Fees returns the fees when a payer may offer priorityFee, in micro-lamports for each compute unit.
func (*Chain) Fees(priorityFee int64) chain.Fees {
	offered := min(uint64(max(priorityFee, 0)), maxPriorityFeeMicroLamports)
	return chain.Fees{
		PerCoin: int64(LamportsPerSOL),
		Payment: 2*signatureLamports + priorityLamports(svm.DefaultComputeUnitLimit, offered),
		// The batch has a compute price, a memo and the transfer.
		Payout: 2*signatureLamports + priorityLamports(builtinUnits+2*instructionUnits, priorityMicroLamports),
	}
}

// OpeningCost is the lamports that opening a USDC account adds to a batch: its rent, and the fee of one more instruction.
func (c *Chain) OpeningCost(ctx context.Context) (int64, error) {
	rent, err := c.rpc.GetMinimumBalanceForRentExemption(ctx, tokenAccountBytes, rpc.CommitmentConfirmed)
	if err != nil {
		return 0, fmt.Errorf("ask for the rent of a token account: %w", err)
	}
	if rent == 0 || rent > uint64(LamportsPerSOL) {
		return 0, fmt.Errorf("the node gives %d lamports as the rent of a token account, which cannot be right", rent)
	}
	return int64(rent) + priorityLamports(instructionUnits, priorityMicroLamports), nil
}

// beyondAnyFee is what a fee that is too large to compute counts as. Sums of a few such fees do not overflow.
const beyondAnyFee = math.MaxInt64 / 8

func priorityLamports(units uint32, microLamports uint64) int64 {
	fee, err := svm.PriorityFeeLamports(min(units, transactionUnits), microLamports)
	if err != nil {
		return beyondAnyFee
	}
	return int64(min(fee, beyondAnyFee))
}

// feeOf is the most lamports that a message can cost its fee payer in fees.
func feeOf(message *sol.Message) int64 {
	fee := int64(message.Header.NumRequiredSignatures) * signatureLamports
	if inline := message.TransactionConfig.PriorityFee; inline != nil {
		fee += int64(min(*inline, beyondAnyFee))
	}
	var defaultUnits uint32
	var limit *uint32
	var price uint64
	for _, instruction := range message.Instructions {
		program, _ := message.Program(instruction.ProgramIDIndex)
		switch data := instruction.Data; {
		case slices.Contains(signaturePrograms, program):
			// These programs charge for each signature that they check, and the first byte gives their number.
			if len(data) > 0 {
				fee += int64(data[0]) * signatureLamports
			}
			defaultUnits += builtinUnits
		case program != sol.ComputeBudget:
			defaultUnits += instructionUnits
		case len(data) >= 5 && data[0] == computebudget.Instruction_SetComputeUnitLimit:
			limit = new(binary.LittleEndian.Uint32(data[1:]))
		case len(data) >= 9 && data[0] == computebudget.Instruction_SetComputeUnitPrice:
			price = max(price, binary.LittleEndian.Uint64(data[1:]))
			defaultUnits += builtinUnits
		default:
			defaultUnits += builtinUnits
		}
	}
	if limit == nil {
		limit = &defaultUnits
	}
	return fee + priorityLamports(*limit, price)
}

var signaturePrograms = []sol.PublicKey{
	sol.MustPublicKeyFromBase58("Ed25519SigVerify111111111111111111111111111"),
	sol.MustPublicKeyFromBase58("Secp256r1SigVerify1111111111111111111111111"),
	sol.Secp256k1ProgramID,
}
