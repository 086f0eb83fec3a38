package purse

import (
	"context"

	"github.com/wayfare-market/wayfare/replay"
)

// The tests drive a whole agent, and so are outside the package.
const (
	MaxOwed       = maxOwed
	OwnSkillAlias = ownSkillAlias
)

var AliasFor = aliasFor

func (f *Fees) Owe(ctx context.Context, fee OwedFee) (replay.SiteFee, error) { return f.owe(ctx, fee) }
