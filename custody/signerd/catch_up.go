package signerd

import (
	"context"

	"github.com/wayfare-market/wayfare/custody"
)

// catchUp mends a signer whose folder was restored from a backup. An admin who was removed since, or a limit that was
// lowered, would otherwise be back.
func (s *Service) catchUp(ctx context.Context, signed custody.Signed) (custody.Signed, error) {
	newer, err := custody.OpenStatement(s.Identity(), signed)
	if err != nil {
		return custody.Signed{}, custody.Refuse(custody.Invalid, "%v", err)
	}
	if err := s.Update(func(state *State) error {
		if newer.Serial > state.Statement.Serial {
			s.logger.WarnContext(ctx, "the signer's state is older than a statement that it signed, so it takes that one",
				"had", state.Statement.Serial, "shown", newer.Serial)
			state.Statement = newer
			state.Orders.Restored(s.now())
		}
		return nil
	}); err != nil {
		return custody.Signed{}, err
	}
	return s.Statement()
}
