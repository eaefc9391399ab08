package meter

// Go compiles every jump, forward ones too, to "store the target's number in
// a local, then branch to one loop that starts with a br_table on that local".
// Metered as written, each if statement would pass a checkpoint. So a jump
// whose target lies ahead is sent straight to it, and the checkpoints go on the
// jumps that remain, not on the loop's header: only true loops pay.

// dispatch describes a loop that opens some blocks and at once branches to
// one of them, chosen by a local.
type dispatch struct {
	local   uint32
	blocks  []int    // each block's label.position, outermost first
	targets []uint32 // the br_table's depths; the last is its default
}

// jumpTracker recognises "i32.const value; local.set local" before a branch.
type jumpTracker struct {
	stage        jumpStage
	value, local uint32
}

type jumpStage byte

const (
	pushed jumpStage = iota + 1
	stored
)

// findDispatch looks ahead, in its own copy of the reader, from the first
// instruction of a loop whose block type is at blockType.
func findDispatch(r reader, blockType int) *dispatch {
	if r.err != nil || r.module[blockType] != typeVoid {
		return nil
	}
	var d dispatch
	op := r.byte()
	for ; op == opBlock; op = r.byte() {
		if r.byte() != typeVoid {
			return nil
		}
		d.blocks = append(d.blocks, r.pos)
	}
	if op != opLocalGet {
		return nil
	}
	if d.local = r.u32(); r.byte() != opBrTable {
		return nil
	}
	for range r.count("branch targets", maxEntries) + 1 {
		d.targets = append(d.targets, r.u32())
	}
	return &d
}

// bypassTable takes target 0, which is where every call of a Go function
// starts, with a plain branch. The table's indirect jump costs a guest a tenth
// of its time. From is the position of any br_table.
func (s *bodyScanner) bypassTable(from int) {
	d := s.opening
	if s.opening = nil; d == nil || int64(d.targets[0]) >= int64(len(d.blocks)) {
		return
	}
	s.insert(from, testZero, d.local)
	s.insert(from, branchIf, d.targets[0])
	s.spend(3)
	s.branch(from, d.targets[0])
}

// shortcut returns the depth of the block where a branch to depth would end
// up, if that is known here and the block is still open.
func (s *bodyScanner) shortcut(jump jumpTracker, depth uint32) (uint32, bool) {
	if jump.stage != stored || int64(depth) >= int64(len(s.labels)) {
		return 0, false
	}
	loop := len(s.labels) - 1 - int(depth)
	d := s.labels[loop].dispatch
	if d == nil || d.local != jump.local {
		return 0, false
	}
	target := d.targets[min(jump.value, uint32(len(d.targets)-1))]
	if int64(target) >= int64(len(d.blocks)) {
		return 0, false
	}
	block := len(d.blocks) - 1 - int(target)
	at := loop + 1 + block
	if at >= len(s.labels) || s.labels[at].position != d.blocks[block] {
		return 0, false
	}
	return uint32(len(s.labels) - 1 - at), true
}
