package signerd

import (
	"context"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/proof"
)

// addRoutes lists all that a caller can ask of the signer.
func (s *Service) addRoutes() {
	handle(s, custody.StatementRoute, func(context.Context, custody.None) (custody.Signed, error) { return s.Statement() })
	handle(s, custody.CatchUpRoute, s.catchUp)

	handle(s, custody.PayoutRoute, s.signPayouts)
	handle(s, custody.AllowanceRoute, s.allowance)
	handle(s, custody.MoveRoute, s.signMove)

	handle(s, custody.VoteRoute, s.vote)
	handle(s, custody.DocketRoute, s.docket)
	handle(s, custody.ReportRoute, s.report)
	handle(s, custody.FirstAdminsRoute, s.nameFirstAdmins)

	handle(s, proof.LastHeadRoute, s.lastHead)
	handle(s, proof.SignHeadRoute, s.signHead)
}
