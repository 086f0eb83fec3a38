package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/wayfare-market/wayfare/internal/child"
)

// Audit runs `wayfared audit` and returns its findings.
func (r *Rig) Audit(ctx context.Context) ([]string, error) {
	var output bytes.Buffer
	cmd := command(r.config.Program, "audit", "--json", "--database-url-file", r.path("database-url"), "--rpc-url", r.Chain.URL,
		"--signer-identity", r.Signer.Identity.String(), "--signer-url", r.Signer.URL, "--signer-token-file", r.Signer.TokenFile)
	cmd.Stdout = &output
	err := child.Run(ctx, cmd)
	var report struct {
		OK       bool
		Findings []string
	}
	if unread := json.Unmarshal(output.Bytes(), &report); unread != nil || !report.OK && len(report.Findings) == 0 {
		return nil, errors.Join(fmt.Errorf("the audit gave no report: %s", output.Bytes()), err)
	}
	if !report.OK {
		return report.Findings, nil
	}
	return nil, err
}
