//go:build !unix

package terminal

import "context"

// AwaitClosedPipe cannot tell here. The next write does.
func AwaitClosedPipe(context.Context, uintptr) bool { return false }
