package approval

// Outcome is what came of an approval. The zero value means that nobody has said.
type Outcome struct {
	Text   string
	Failed bool
}

// Witness has see told of each decision, and again with its outcome if that is
// concluded. The two may come in either order. Call it before the queue is used.
func (q *Queue) Witness(see func(Request, Decision, Outcome)) { q.witness = see }

// Conclude tells the owner what came of their approval: done, unless err says
// otherwise. It is for work that goes on after the request has left the queue,
// and that keeps no record of its own.
func (d Decision) Conclude(done string, err error) {
	switch {
	case d.conclude == nil || !d.Approved:
	case err != nil:
		d.conclude(Outcome{err.Error(), true})
	default:
		d.conclude(Outcome{Text: done})
	}
}
