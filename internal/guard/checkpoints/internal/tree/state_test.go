package tree

import (
	"testing"
	"time"
)

func TestAStampIsTrustedOnlyAfterItsTick(t *testing.T) {
	fine, coarse := time.Unix(1000, 123456789), time.Unix(1000, 0)
	for _, c := range []struct {
		changed time.Time
		later   time.Duration
		trusted bool
	}{
		{fine, -time.Hour, false}, {fine, 10 * time.Millisecond, false}, {fine, time.Second, true},
		{coarse, 1900 * time.Millisecond, false}, {coarse, 3 * time.Second, true},
	} {
		s := stamp{Inode: 1, Changed: c.changed.UnixNano()}
		if got := s.ifSettled(c.changed.Add(c.later)) == s; got != c.trusted {
			t.Errorf("changed at %v and seen %v later: trusted is %v", c.changed, c.later, got)
		}
	}
}
