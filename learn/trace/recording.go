// Package trace holds what a browser did, as it was captured. Learning reads a Recording and never changes it.
package trace

import (
	"net/http"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/skill"
)

// A Recording is one performance of a task in a browser. It holds credentials
// and personal data, so it never leaves the machine that made it.
type Recording struct {
	// Exchanges are in the order that their requests started.
	Exchanges []Exchange `json:"exchanges"`
	// Scripts holds the script files that are not among the exchanges, as those of a HAR are not.
	Scripts []Exchange `json:"scripts,omitempty"`
	// Storage lists the changes to cookies and web storage, in order.
	Storage []StorageChange `json:"storage,omitempty"`
	// Inputs is what was typed or chosen, by the name that the skill will use.
	Inputs map[string]string `json:"inputs,omitempty"`
	// Answer is the text that the page showed as the result.
	Answer string `json:"answer,omitempty"`
	// Clicks are the controls that were clicked, in order. A HAR has none.
	Clicks []Click `json:"clicks,omitempty"`
	// Typed is all the text that went into the page's fields. A HAR has none.
	Typed []Typed `json:"typed,omitempty"`
	// Uploads names the files that were given to the page. A HAR has none.
	Uploads []string `json:"uploads,omitempty"`
	// UploadHashes has the SHA-256 of each in hexadecimal, by its name, to find a file that a script has encoded.
	UploadHashes map[string]string `json:"upload_hashes,omitempty"`
	// Download is set if the browser saved a file as the task's result. A HAR has none.
	Download *Download `json:"download,omitempty"`
	// WithoutCookies says that the recorder may have left cookies out, so a request with none need not be a guest's.
	WithoutCookies bool `json:"without_cookies,omitempty"`
	// BeganSignedIn says that the browser was given a sign-in which an earlier page had made.
	BeganSignedIn bool `json:"began_signed_in,omitempty"`
	// EarlierSignIn has the requests of that sign-in, if a skill could make it again with the saved login.
	EarlierSignIn []Exchange `json:"earlier_sign_in,omitempty"`
	// Statement is what the teacher says that the task does, if anything.
	Statement skill.Statement `json:"statement,omitzero"`
}

// MayHaveSentFile reports whether the page was given a file, and made any request that could carry one.
func (r Recording) MayHaveSentFile() bool {
	return len(r.Uploads) > 0 && slices.ContainsFunc(r.Exchanges, func(x Exchange) bool {
		isSocket := x.Status == http.StatusSwitchingProtocols
		return isSocket || x.Method != http.MethodGet && x.Method != http.MethodHead
	})
}

// A Download is the file that a task ends in. Unless it is unlearnable, one of the exchanges is marked as its source.
type Download struct {
	Name string `json:"name,omitempty"`
	// Unlearnable says why no request can stand for the file, if none can.
	Unlearnable string `json:"unlearnable,omitempty"`
}

// Typed is the text of one field.
type Typed struct {
	Value string `json:"value"`
	// Password marks a field that hides its text.
	Password bool `json:"password,omitempty"`
	// Label is what the page calls the field, and Button the label of its form's button, if that has just one.
	Label  string `json:"label,omitempty"`
	Button string `json:"button,omitempty"`
	// Search says that the field's markup makes it a search box.
	Search bool `json:"search,omitempty"`
}

// A Click is one use of a button, a link or a menu's option.
type Click struct {
	At    time.Time `json:"at"`
	Label string    `json:"label"`
	// Value is what the control stands for, such as an option's value, if it has one.
	Value string `json:"value,omitempty"`
	// MayBeName marks a link or an option, whose label is often the name of a thing and not an action.
	MayBeName bool `json:"may_be_name,omitempty"`
	// Dialog has the words of a dialog that the control opened. At is then when that was accepted.
	Dialog string `json:"dialog,omitempty"`
}

// An Exchange is one request and its response. Each hop of a redirect is its own exchange.
type Exchange struct {
	Started time.Time `json:"started"`
	// Kind is Chromium's resource type in lower case, such as document, xhr,
	// fetch, script or websocket. It is empty when the recorder did not say.
	Kind          string      `json:"kind,omitempty"`
	Method        string      `json:"method"`
	URL           string      `json:"url"`
	RequestHeader http.Header `json:"request_header,omitempty"`
	RequestBody   []byte      `json:"request_body,omitempty"`
	// Status is zero when no response came.
	Status         int         `json:"status"`
	ResponseHeader http.Header `json:"response_header,omitempty"`
	// ResponseBody has its content encoding removed. It is nil when it was not kept.
	ResponseBody []byte `json:"response_body,omitempty"`
	// Downloaded says that the response is the recording's Download.
	Downloaded bool `json:"downloaded,omitempty"`
	// Frames are the messages of a WebSocket.
	Frames []Frame `json:"frames,omitempty"`
}

// A Frame is one WebSocket message.
type Frame struct {
	Sent bool   `json:"sent"`
	Data []byte `json:"data"`
	// At is zero when the recorder did not say.
	At time.Time `json:"at,omitzero"`
}

// A StorageChange is a value that a page or a response stored in the browser.
type StorageChange struct {
	At     time.Time `json:"at"`
	Origin string    `json:"origin"`
	// Area is cookie, local or session.
	Area string `json:"area"`
	Key  string `json:"key"`
	// Value is empty when the key was removed.
	Value string `json:"value"`
}
