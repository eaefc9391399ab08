package tree

import "golang.org/x/sys/unix"

// onlyToLookIn opens a folder that need not be listed, at less cost than for reading.
const onlyToLookIn = unix.O_PATH
