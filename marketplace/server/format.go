package server

import (
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/offers"
	"github.com/wayfare-market/wayfare/skill"
)

// A newestFormat is the newest format of skill that a caller says it reads. The first release says nothing.
type newestFormat string

// number returns the N of wayfare/vN.
func (f newestFormat) number() int { return max(skill.FormatNumber(string(f)), 1) }

func (f newestFormat) check() error {
	if f != "" && skill.FormatNumber(string(f)) == 0 {
		return fault.Invalid.Errorf("format must name the newest format of skill that you read, such as %s",
			skill.NewestFormat)
	}
	return nil
}

// The inputs of the routes whose answer depends on what the caller reads.
type (
	reader struct {
		Format newestFormat `query:"format"`
	}
	readerByID struct {
		ID     string       `param:"id"`
		Format newestFormat `query:"format"`
	}
	readerWith[T any] struct {
		Format newestFormat `query:"format"`
		Body   T
	}
)

func installRequest(in readerByID) offers.InstallRequest {
	return offers.InstallRequest{ID: in.ID, Reads: in.Format.number()}
}

func searchRequest(in readerWith[api.SearchRequest]) api.SearchRequest {
	in.Body.Reads = in.Format.number()
	return in.Body
}

func resolveRequest(in readerWith[api.ResolveRequest]) api.ResolveRequest {
	in.Body.Reads = in.Format.number()
	return in.Body
}

func bountyRequest(in readerWith[api.BountyRequest]) api.BountyRequest {
	in.Body.Reads = in.Format.number()
	return in.Body
}

func stakeRequest(in readerWith[api.Stake]) api.Stake {
	in.Body.Reads = in.Format.number()
	return in.Body
}
