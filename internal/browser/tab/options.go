package tab

import (
	"context"
	"net/url"
	"reflect"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/web"
)

// Options say how a tab treats the requests and frames of one check. They apply in all its frames and windows.
type Options struct {
	// Headers holds the headers to add to requests, by origin.
	Headers map[string]map[string]string
	// Insecure lists the origins whose certificates are accepted.
	Insecure []string
	// Respond, if set, may answer a request in the server's place. It returns nil to let it through.
	Respond func(Request) *Response
	// EntersFrames makes the listener get the events of frames in other processes too.
	EntersFrames bool

	watchesDownloads bool
}

func (o Options) intercepts() bool {
	return len(o.Headers) > 0 || o.Respond != nil
}

// requestSetup applies the options to a target's requests.
func (o Options) requestSetup() (requests []proto.Request) {
	if o.intercepts() {
		requests = append(requests, proto.FetchEnable{})
	} else if o.watchesDownloads {
		requests = append(requests, proto.FetchEnable{Patterns: []*proto.FetchRequestPattern{{ResourceType: proto.NetworkResourceTypeDocument}}})
	}
	if o.Respond != nil {
		requests = append(requests, proto.NetworkSetCacheDisabled{CacheDisabled: true}) // what is in the memory cache is not requested
	}
	return requests
}

// certificateSetup makes a window ask about each bad certificate. Its replacement,
// Security.setIgnoreCertificateErrors, would accept those of every origin.
func (o Options) certificateSetup() []proto.Request {
	if len(o.Insecure) == 0 {
		return nil
	}
	return []proto.Request{proto.SecurityEnable{}, proto.SecuritySetOverrideCertificateErrors{Override: true}}
}

// AcceptsCertificate reports whether a URL's origin is listed in Insecure.
func (o Options) AcceptsCertificate(address string) bool {
	return slices.ContainsFunc(o.Insecure, func(origin string) bool { return isOnOrigin(address, origin) })
}

func isOnOrigin(address, origin string) bool {
	a, err := url.Parse(address)
	b, originErr := url.Parse(origin)
	if err != nil || originErr != nil {
		return false
	}
	if a.Scheme == "wss" {
		a.Scheme = "https"
	}
	return web.SameOrigin(a, b)
}

func (t *Tab) judgeCertificate(e proto.SecurityCertificateError) proto.Request {
	action := proto.SecurityCertificateErrorActionCancel
	if t.options.AcceptsCertificate(e.RequestURL) {
		action, t.accepted = proto.SecurityCertificateErrorActionContinue, t.options.Insecure
	}
	return proto.SecurityHandleCertificateError{EventID: e.EventID, Action: action}
}

// Prepare applies the options until Clear.
func (t *Tab) Prepare(ctx context.Context, o Options) error {
	requests := slices.Concat(o.requestSetup(), o.certificateSetup())
	t.locked(func() {
		if t.options = o; len(o.Headers)+len(t.cachedFor) > 0 && !reflect.DeepEqual(o.Headers, t.cachedFor) {
			requests, t.cachedFor = append(requests, proto.NetworkClearBrowserCache{}), o.Headers
		}
	})
	return t.Send(ctx, requests...)
}

// resetOptions forgets what the last check has set, and returns the calls that undo it.
func (t *Tab) resetOptions() (requests []proto.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.options.requestSetup()) > 0 {
		requests = append(requests, proto.FetchDisable{}, proto.NetworkSetCacheDisabled{})
	}
	if len(t.options.Insecure) > 0 {
		requests = append(requests, proto.SecuritySetOverrideCertificateErrors{}, proto.SecurityDisable{})
	}
	t.options, t.inputState, t.blankWindows = Options{}, inputState{}, 0
	t.returnToFirstWindow()
	return requests
}

// IsSpent reports whether another window, a frame or a worker may hold state that Clear does not reach.
func (t *Tab) IsSpent() (isSpent bool) {
	t.locked(func() { isSpent = t.isSpent })
	return isSpent
}

// CanServe reports whether Clear makes the tab as good as new for a check with these options.
// Nothing closes a connection whose certificate was accepted.
func (t *Tab) CanServe(o Options) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !slices.ContainsFunc(t.accepted, func(origin string) bool { return !slices.Contains(o.Insecure, origin) })
}
