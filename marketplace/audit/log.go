package audit

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/custody/proof"
	"github.com/wayfare-market/wayfare/marketplace/booklog"
)

// askSigner returns the last head that the signer signed, or the zero value and a warning.
func (r *Report) askSigner(ctx context.Context, signer *client.Client) proof.SignedHead {
	const risk = ", so a log that was cut back to an earlier head would go unseen"
	if signer == nil {
		r.Warnings = append(r.Warnings, "the signer was not asked for the log's last head"+risk)
		return proof.SignedHead{}
	}
	head, err := signer.LastHead(ctx)
	if err != nil {
		r.Warnings = append(r.Warnings, "the signer did not give the log's last head"+risk+": "+err.Error())
	}
	return head
}

func (r *Report) checkLog(ctx context.Context, tx pgx.Tx, signer custody.Identity, lastHead proof.SignedHead) error {
	checked, err := booklog.Check(ctx, tx, signer, lastHead)
	r.Findings, r.Warnings = append(r.Findings, checked.Findings...), append(r.Warnings, checked.Warnings...)
	r.LogSize, r.LogRestarts = checked.Signed, checked.Restarts
	return err
}
