package auth

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const challengeLifetime = 10 * time.Minute

// Challenge returns a nonce for a browser's wallet to sign. It stores nothing.
func (s Sessions) Challenge() string { return nonceAt(s.ChallengeKeys[0], s.Now().UnixNano()) }

func nonceAt(key []byte, nanos int64) string {
	mac := hmac.New(sha256.New, key)
	_, _ = fmt.Fprint(mac, "wayfare console ", nanos)
	return fmt.Sprintf("%dx%.16x", nanos, mac.Sum(nil))
}

// Message is the text that wallet signs, in the layout of Sign In With Solana. A browser's wallet refuses to sign it
// for a page on another domain. Its statement differs from that of every API request, so the signature cannot be
// used to call the API.
func (s Sessions) Message(wallet, nonce string) string {
	public, _ := url.Parse(s.PublicURL) // gate.New has checked the URL.
	return fmt.Sprintf("%s wants you to sign in with your Solana account:\n%s\n\n"+
		"Sign in to the Wayfare console. This moves no money.\n\nURI: %s\nVersion: 1\nNonce: %s",
		public.Host, wallet, s.PublicURL, nonce)
}

// SignInBySignature checks a signature of Message, and returns a session's secret.
func (s Sessions) SignInBySignature(
	ctx context.Context, wallet chain.Address, nonce string, signature []byte,
) (secret string, err error) {
	issued, _, _ := strings.Cut(nonce, "x")
	nanos, _ := strconv.ParseInt(issued, 10, 64)
	ours := slices.ContainsFunc(s.ChallengeKeys, func(key []byte) bool {
		return hmac.Equal([]byte(nonce), []byte(nonceAt(key, nanos)))
	})
	if !ours || s.Now().Sub(time.Unix(0, nanos)) > challengeLifetime {
		return "", fault.Invalid.Errorf("this page is over ten minutes old; load it again")
	}
	valid, err := s.Signatures.Verify(ctx, wallet, []byte(s.Message(wallet.String(), nonce)), signature)
	if err != nil {
		return "", err
	}
	if !valid {
		return "", fault.Forbidden.Errorf("the signature is not this wallet's")
	}
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) (err error) {
		secret, err = s.open(ctx, tx, wallet.String(), wallet.String()+nonce)
		return err
	})
	return secret, err
}
