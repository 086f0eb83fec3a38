package capture

import (
	"context"
	"errors"
	"fmt"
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

// A frame is a tab's own document, or that of a frame in it. Scripts run there in a world of their own, which the
// page's scripts can neither see nor change.
type frame struct {
	// page is the connection that reaches the frame. A frame of another site has its own.
	page *rod.Page
	id   proto.PageFrameID
	// owner is the element that holds the frame, or nil for the tab's own document.
	owner *element
}

// An element is one of a frame's. It lasts as long as its document.
type element struct {
	frame  *frame
	object *proto.RuntimeRemoteObject
}

// errGone means that a document or an element went away while it was being used.
var errGone = errors.New("the element left the page before it could be used: take a new snapshot")

// frameAt returns the frame that a path of selectors leads to in the active tab, or nil if there is none now.
func (s *Session) frameAt(ctx context.Context, path []string) (*frame, error) {
	page, err := s.page(ctx)
	if err != nil {
		return nil, nil //nolint:nilerr // The caller tries again, and sees a closed browser itself.
	}
	f := &frame{page: page, id: page.FrameID}
	for _, selector := range path {
		owner, err := f.find(selector, "")
		if owner == nil {
			return nil, err
		}
		if f = owner.content(); f == nil {
			return nil, nil
		}
	}
	return f, nil
}

// evaluateIn runs a script in a frame of the active tab. It gives no value, and no error, if the frame is not there.
func (s *Session) evaluateIn(ctx context.Context, path []string, script *rod.EvalOptions) (*proto.RuntimeRemoteObject, error) {
	f, err := s.frameAt(ctx, path)
	if f == nil {
		return nil, err
	}
	return f.evaluate(script)
}

// search runs a script whose first argument, if it has one, is a selector, in the frame that the selector names.
func (s *Session) search(ctx context.Context, script *rod.EvalOptions) (*proto.RuntimeRemoteObject, error) {
	if len(script.JSArgs) == 0 {
		return s.evaluateIn(ctx, nil, script)
	}
	selector, _ := script.JSArgs[0].(string)
	frames, rest := splitFrames(selector)
	inner := *script
	inner.JSArgs = append([]any{rest}, script.JSArgs[1:]...)
	return s.evaluateIn(ctx, frames, &inner)
}

// evaluate gives no value, and no error, when the document has gone. It finds the frame's world anew each time, since
// the one that rod remembers is dead in a page that the browser has gone back to.
func (f *frame) evaluate(script *rod.EvalOptions) (value *proto.RuntimeRemoteObject, _ error) {
	var global *proto.RuntimeEvaluateResult
	created, err := proto.PageCreateIsolatedWorld{FrameID: f.id, WorldName: world + "-view"}.Call(f.page)
	if err == nil {
		global, err = proto.RuntimeEvaluate{Expression: "globalThis", ContextID: created.ExecutionContextID}.Call(f.page)
	}
	if err == nil {
		value, err = f.page.Evaluate(script.This(global.Result))
	}
	if errors.Is(err, &rod.EvalError{}) {
		return nil, scriptError(err)
	}
	return value, nil
}

// find returns the first visible match that shows the text, or nil. One that is enabled comes before any that is not.
func (f *frame) find(selector, text string) (*element, error) {
	return f.element(rod.Eval(findFirst, selector, text))
}

// element returns the element that a script gives, or nil.
func (f *frame) element(script *rod.EvalOptions) (*element, error) {
	found, err := f.evaluate(script.ByObject())
	if found == nil || found.ObjectID == "" {
		return nil, err
	}
	return &element{frame: f, object: found}, nil
}

// owners returns the visible elements that hold this frame's own frames.
func (f *frame) owners() (owners []*element) {
	const maxOwners = 100
	for len(owners) < maxOwners {
		owner, _ := f.find(fmt.Sprintf("iframe, frame, object, embed:nth-match(%d)", len(owners)+1), "")
		if owner == nil {
			break
		}
		owners = append(owners, owner)
	}
	return owners
}

// tab returns the connection to the frame's tab, which takes the mouse and the keyboard for all of its frames.
func (f *frame) tab() *rod.Page {
	for f.owner != nil {
		f = f.owner.frame
	}
	return f.page
}

// content returns the frame that the element holds, or nil if it holds none now.
func (e *element) content() *frame {
	page := e.frame.page
	described, err := proto.DOMDescribeNode{ObjectID: e.object.ObjectID}.Call(page)
	if err != nil || described.Node.FrameID == "" {
		return nil
	}
	inner := &frame{page: page, id: described.Node.FrameID, owner: e}
	if described.Node.ContentDocument == nil {
		own, err := page.Browser().PageFromTarget(proto.TargetTargetID(inner.id))
		if err != nil {
			return nil
		}
		inner.page = own.Context(page.GetContext())
	}
	return inner
}

// call runs a script whose `this` is the element, and decodes its value into result, unless that is nil.
func (e *element) call(result any, script string, args ...any) error {
	value, err := e.frame.page.Evaluate(rod.Eval(script, args...).This(e.object).ByPromise())
	switch {
	case errors.Is(err, &rod.EvalError{}):
		return scriptError(err)
	case isProtocolError(err):
		return errGone
	case err != nil || result == nil:
		return err
	}
	return value.Value.Unmarshal(result)
}

// is reports whether a script is true of the element.
func (e *element) is(script string, args ...any) (yes bool) {
	return e.call(&yes, script, args...) == nil && yes
}
