//go:build unix

package terminal

import (
	"context"
	"errors"

	"golang.org/x/sys/unix"
)

// AwaitClosedPipe reports true once the reader of a pipe has gone, and false when ctx ends. A file has no reader to go.
func AwaitClosedPipe(ctx context.Context, fd uintptr) bool {
	const lookAtContextMillis = 200
	for ctx.Err() == nil {
		watched := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLHUP}}
		if _, err := unix.Poll(watched, lookAtContextMillis); err != nil && !errors.Is(err, unix.EINTR) {
			return false
		}
		if watched[0].Revents != 0 {
			return watched[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
		}
	}
	return false
}
