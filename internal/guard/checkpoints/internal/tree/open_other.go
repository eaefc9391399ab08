//go:build !linux

package tree

import "golang.org/x/sys/unix"

const onlyToLookIn = unix.O_RDONLY
