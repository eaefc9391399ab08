package approval

import (
	"context"
	"fmt"
	"slices"

	"github.com/patchbay-host/patchbay/registry"
)

// attendant is a place at which the owner may see the queue.
type attendant struct{ isPresent func(context.Context) bool }

// Present is for [Queue.Attend], from a place that is watched for as long as it attends.
func Present(context.Context) bool { return true }

// Attend adds a place at which requests are seen whenever isPresent holds.
func (q *Queue) Attend(isPresent func(context.Context) bool) (leave func()) {
	added := &attendant{isPresent}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.attendants = append(q.attendants, added)
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.attendants = slices.DeleteFunc(q.attendants, func(a *attendant) bool { return a == added })
	}
}

// IsAttended reports whether anybody would see a request.
func (q *Queue) IsAttended(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, q.registry.Limits.Attendance)
	defer cancel()
	q.mu.Lock()
	attendants := slices.Clone(q.attendants)
	q.mu.Unlock()
	return slices.ContainsFunc(attendants, func(a *attendant) bool { return a.isPresent(ctx) })
}

// HowToAnswer names the commands that decide a request.
func HowToAnswer(id string) string {
	return fmt.Sprintf("Answer with: patchbay approve %[1]s, or patchbay deny %[1]s", id)
}

// Changes yields at once, and after each burst of changes to the queue, until ctx ends.
func (q *Queue) Changes(ctx context.Context) func(yield func() bool) {
	return func(yield func() bool) {
		changed := make(chan struct{}, 1)
		defer q.registry.Listen(func(event registry.Event) {
			if event.Topic == Changed {
				select {
				case changed <- struct{}{}:
				default:
				}
			}
		})()
		for yield() {
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
		}
	}
}
