//go:build e2e && wine

package windows

import _ "unsafe" // for linkname

// Wine 8 refuses the call with which Go deletes a tree, with an error that Go does not expect. This
// switch of Go's own tests selects the older call.
//
//go:linkname deleteFallback internal/syscall/windows.TestDeleteatFallback
var deleteFallback bool

func init() {
	underWine, deleteFallback = true, true
}
