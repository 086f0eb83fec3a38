package chain

import (
	"context"
	"fmt"

	"github.com/gagliardetto/solana-go"
	ata "github.com/gagliardetto/solana-go/programs/associated-token-account"
	computebudget "github.com/gagliardetto/solana-go/programs/compute-budget"
	"github.com/gagliardetto/solana-go/programs/system"
	"github.com/gagliardetto/solana-go/programs/token"

	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	faucetComputeUnits = 400_000
	faucetSerials      = 1_000_000
)

// Fund mints microUSDC to wallet's associated token account, which it creates
// if need be; 0 only creates it. Like Airdrop, Freeze and Thaw, it returns once
// its transaction is confirmed, whatever Hold and SetFaults have been told.
func (c *Chain) Fund(ctx context.Context, wallet chain.Address, microUSDC int64) error {
	owner := publicKey(wallet)
	what := fmt.Sprintf("mint %d micro-USDC to %s", microUSDC, owner)
	if microUSDC < 0 {
		return fmt.Errorf("%s: the amount is negative", what)
	}
	faucet := c.faucet.PublicKey()
	instructions := []solana.Instruction{ata.NewCreateIdempotentInstruction(faucet, owner, Mint).Build()}
	if microUSDC > 0 {
		mint := token.NewMintToCheckedInstruction(uint64(microUSDC), mintDecimals, Mint, TokenAccount(owner), faucet, nil)
		instructions = append(instructions, mint.Build())
	}
	return c.land(ctx, what, instructions...)
}

// Airdrop gives wallet lamports. A new account needs at least enough for its rent.
func (c *Chain) Airdrop(ctx context.Context, wallet chain.Address, lamports uint64) error {
	owner := publicKey(wallet)
	transfer := system.NewTransferInstruction(lamports, c.faucet.PublicKey(), owner)
	return c.land(ctx, fmt.Sprintf("airdrop %d lamports to %s", lamports, owner), transfer.Build())
}

// Freeze stops wallet's token account from sending and receiving, as USDC's issuer can.
func (c *Chain) Freeze(ctx context.Context, wallet chain.Address) error {
	owner := publicKey(wallet)
	freeze := token.NewFreezeAccountInstruction(TokenAccount(owner), Mint, c.faucet.PublicKey(), nil)
	return c.land(ctx, "freeze the token account of "+owner.String(), freeze.Build())
}

// Thaw undoes Freeze.
func (c *Chain) Thaw(ctx context.Context, wallet chain.Address) error {
	owner := publicKey(wallet)
	thaw := token.NewThawAccountInstruction(TokenAccount(owner), Mint, c.faucet.PublicKey(), nil)
	return c.land(ctx, "thaw the token account of "+owner.String(), thaw.Build())
}

func publicKey(address chain.Address) solana.PublicKey {
	return solana.PublicKeyFromBytes(address.Bytes())
}

// TokenAccount returns the address of owner's associated token account for Mint.
func TokenAccount(owner solana.PublicKey) solana.PublicKey {
	// It fails only if 255 hashes in a row are points on the curve.
	address, _, _ := solana.FindAssociatedTokenAddress(owner, Mint)
	return address
}

func (c *Chain) land(ctx context.Context, what string, instructions ...solana.Instruction) error {
	signed, err := c.signAsFaucet(ctx, instructions)
	if err == nil {
		err = c.call(ctx, "land", nil, signed)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}

func (c *Chain) signAsFaucet(ctx context.Context, instructions []solana.Instruction) (string, error) {
	blockhash, err := c.blockhash(ctx)
	if err != nil {
		return "", err
	}
	// Equal requests in one block must differ, or the second would be a replay.
	limit := computebudget.NewSetComputeUnitLimitInstruction(faucetComputeUnits + c.serial.Add(1)%faucetSerials)
	tx, err := solana.NewTransaction(append(instructions, limit.Build()), blockhash, solana.TransactionPayer(c.faucet.PublicKey()))
	if err != nil {
		return "", err
	}
	if _, err := tx.Sign(func(solana.PublicKey) *solana.PrivateKey { return &c.faucet }); err != nil {
		return "", err
	}
	return tx.ToBase64()
}
