package capture

import (
	"context"
	"errors"
	"strings"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"
)

// intoFrame joins the selector of a frame to one that looks inside it.
const intoFrame = " >>> "

// splitFrames returns the selectors of the frames that a selector passes through, and the rest of it.
func splitFrames(selector string) (frames []string, rest string) {
	parts := strings.Split(selector, intoFrame)
	return parts[:len(parts)-1], parts[len(parts)-1]
}

// evaluateIn is evaluate in a frame, or with no frames in the tab itself. The
// script is isolated from the page's own, which can neither see nor change it.
func (s *Session) evaluateIn(
	ctx context.Context, frames []string, script *rod.EvalOptions,
) (*rod.Page, *proto.RuntimeRemoteObject, error) {
	page, err := s.page(ctx)
	if err != nil {
		return nil, nil, nil //nolint:nilerr // The caller tries again, and sees a closed browser itself.
	}
	frame := page.FrameID
	for _, selector := range frames {
		owner, err := evaluateIsolated(page, frame, rod.Eval(findFirst, selector, "", false).ByObject())
		if err != nil || owner == nil || owner.ObjectID == "" {
			return nil, nil, err
		}
		if page, frame = s.frameOf(ctx, page, owner); frame == "" {
			return nil, nil, nil
		}
	}
	value, err := evaluateIsolated(page, frame, script)
	return page, value, err
}

// frameOf returns no frame if the element has none now. A frame of another site has a connection of its own.
func (s *Session) frameOf(ctx context.Context, page *rod.Page, owner *proto.RuntimeRemoteObject) (*rod.Page, proto.PageFrameID) {
	described, err := proto.DOMDescribeNode{ObjectID: owner.ObjectID}.Call(page)
	if err != nil {
		return nil, ""
	}
	frame := described.Node.FrameID
	if described.Node.ContentDocument != nil || frame == "" {
		return page, frame
	}
	if page, err = s.browser.PageFromTarget(proto.TargetTargetID(frame)); err != nil {
		return nil, ""
	}
	return page.Context(ctx), frame
}

// evaluateIsolated runs a script in a context of its own. It gives no value, and no error, when the document has gone.
func evaluateIsolated(page *rod.Page, frame proto.PageFrameID, script *rod.EvalOptions) (value *proto.RuntimeRemoteObject, _ error) {
	var global *proto.RuntimeEvaluateResult
	created, err := proto.PageCreateIsolatedWorld{FrameID: frame, WorldName: world + "-view"}.Call(page)
	if err == nil {
		global, err = proto.RuntimeEvaluate{Expression: "globalThis", ContextID: created.ExecutionContextID}.Call(page)
	}
	if err == nil {
		value, err = page.Evaluate(script.This(global.Result))
	}
	if errors.Is(err, &rod.EvalError{}) {
		return nil, scriptError(err)
	}
	return value, nil
}

// search runs a script whose first argument is a selector, in the frame that the selector names.
func (s *Session) search(ctx context.Context, script *rod.EvalOptions) (*rod.Page, *proto.RuntimeRemoteObject, error) {
	if len(script.JSArgs) > 0 {
		selector, _ := script.JSArgs[0].(string)
		if frames, rest := splitFrames(selector); len(frames) > 0 {
			inner := *script
			inner.JSArgs = append([]any{rest}, script.JSArgs[1:]...)
			return s.evaluateIn(ctx, frames, &inner)
		}
	}
	return s.evaluate(ctx, script)
}
