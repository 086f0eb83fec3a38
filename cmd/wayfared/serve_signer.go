package main

import (
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/client"
)

// signerFlags say which signer a replica believes, and how a worker reaches it.
type signerFlags struct {
	identity, url, tokenFile, caFile string
	// treasuryKeyFile is refused, so that an operator who upgrades learns what takes its place.
	treasuryKeyFile string
}

func addSignerFlags(flags *pflag.FlagSet) *signerFlags {
	f := &signerFlags{}
	flags.StringVar(&f.identity, "signer-identity", "", "the signer's public `identity`, as its status shows it")
	f.addClientFlags(flags, "the signer's `URL`: https, http for loopback, or unix:PATH; not for --role api")
	flags.StringVar(&f.treasuryKeyFile, "treasury-key-file", "", "")
	flags.Lookup("treasury-key-file").Hidden = true
	return f
}

// addClientFlags adds those that readClient reads.
func (f *signerFlags) addClientFlags(flags *pflag.FlagSet, urlUsage string) {
	flags.StringVar(&f.url, "signer-url", "", urlUsage)
	flags.StringVar(&f.tokenFile, "signer-token-file", "", "a copy of the `file` \"token\" in the signer's folder")
	flags.StringVar(&f.caFile, "signer-ca-file", "", "a `file` of the authorities that vouch for the signer's certificate")
}

func (f *signerFlags) readIdentity() (custody.Identity, error) {
	if f.treasuryKeyFile != "" {
		return custody.Identity{}, errors.New("--treasury-key-file is gone, since no replica holds the treasury's key now: " +
			"give that file to `wayfared signer init --key-file`, run `wayfared signer serve`, and set --signer-identity here")
	}
	if err := required("signer-identity", f.identity); err != nil {
		return custody.Identity{}, err
	}
	identity, err := custody.ParseIdentity(f.identity)
	if err != nil {
		return identity, fmt.Errorf("--signer-identity is wrong: %w", err)
	}
	return identity, nil
}

func (f *signerFlags) readClient() (*client.Client, error) {
	token, noToken := readSetting("signer-token-file", f.tokenFile)
	if err := errors.Join(required("signer-url", f.url), noToken); err != nil {
		return nil, err
	}
	config := client.Config{URL: f.url, Token: token}
	if f.caFile != "" {
		text, err := readSetting("signer-ca-file", f.caFile)
		if err != nil {
			return nil, err
		}
		if config.Authorities = x509.NewCertPool(); !config.Authorities.AppendCertsFromPEM([]byte(text)) {
			return nil, errors.New("the file in --signer-ca-file holds no certificate")
		}
	}
	return client.New(config)
}
