package outbox

import "sync"

// Question is a provider's request in the approval queue. Posting and withdrawing
// both publish, so both happen after unlocking, and either may come first.
//
// They do not pass through an [Outbox], since the owner must find the queue up to
// date as soon as an operation has returned. The zero value is ready to use.
type Question struct {
	mu        sync.Mutex
	withdrawn bool
	withdraw  func() // nil until it is posted
}

// Post calls post, unless the question has been withdrawn. Call it once.
func (q *Question) Post(post func() (withdraw func())) {
	q.mu.Lock()
	withdrawn := q.withdrawn
	q.mu.Unlock()
	if withdrawn {
		return
	}
	withdraw := post()
	q.mu.Lock()
	q.withdraw = withdraw
	withdrawn = q.withdrawn
	q.mu.Unlock()
	if withdrawn {
		withdraw()
	}
}

// Withdraw takes the question back, whether or not it has been posted yet. It may
// be called again.
func (q *Question) Withdraw() {
	q.mu.Lock()
	q.withdrawn = true
	withdraw := q.withdraw
	q.mu.Unlock()
	if withdraw != nil {
		withdraw()
	}
}
