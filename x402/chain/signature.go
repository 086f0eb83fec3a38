package chain

import "context"

// A Signer holds a wallet's private key, perhaps on another device.
type Signer interface {
	Address() Address
	Sign(ctx context.Context, message []byte) ([]byte, error)
}

// A Verifier checks wallets' signatures of messages.
type Verifier interface {
	// Verify reports whether signature is wallet's signature of message. An error means that the network could not
	// tell: on some networks a wallet is a contract, which has to be asked.
	Verify(ctx context.Context, wallet Address, message, signature []byte) (bool, error)
}

// SignText returns signer's signature of message, spelt as the signer's network spells signatures.
func SignText(ctx context.Context, signer Signer, message []byte) (string, error) {
	signature, err := signer.Sign(ctx, message)
	if err != nil {
		return "", err
	}
	return signer.Address().Family().Encode(signature), nil
}

// VerifyText checks a signature that is spelt as SignText spells it. A misspelt signature is not valid.
func VerifyText(ctx context.Context, verifier Verifier, wallet Address, message []byte, signature string) (bool, error) {
	if raw, err := wallet.Family().ParseSignature(signature); err == nil {
		return verifier.Verify(ctx, wallet, message, raw)
	}
	return false, nil
}
