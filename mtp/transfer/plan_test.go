package transfer_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	. "github.com/patchbay-host/patchbay/mtp/internal/mtptest"
	"github.com/patchbay-host/patchbay/mtp/internal/wire"
	"github.com/patchbay-host/patchbay/mtp/sim"
	"github.com/patchbay-host/patchbay/mtp/transfer"
)

func TestNamesAreRefusedAtPlanningByName(t *testing.T) {
	d := simple(t, Tree{"sd/switch/mod/Taken.txt": ""})
	for name, reason := range map[string]string{
		"what?.txt": "'?'", "12:30.txt": "':'", "a|b": "'|'", "dot.": "ends in", "line\nbreak": "control", strings.Repeat("n", 250): "longer than",
		"ПРИВЕТ.txt": "letter case", "taken.TXT": "letter case",
	} {
		source := Write(t, d.local+"/mod", Tree{name: "x", "привет.txt": "y"})
		if len(Read(t, source)) == 2 { // or else this disk ignores case too
			Says(t, d.Refused(transfer.BadRequest, "transfer.plan", d.Request(source, "/switch/mod")).Message, fmt.Sprintf("%q", "/switch/mod/"+name), reason)
		}
		Check(t, os.RemoveAll(source))
	}
}

func TestPlansThatCannotWork(t *testing.T) {
	d := simple(t, Tree{"local/a": "a", "local/dir/b": "b", "local/clash": "", "sd/switch/clash/": ""})
	d.change(In{"allow": In{"destinationRoots": append(roots("album", "/"), roots("installer", "/")...)}})
	Check(t, syscall.Mkfifo(d.local+"/pipe", 0o600))
	Sparse(t, d.local+"/vast", *d.Status().Storages[0].Capacity+1)
	for says, in := range map[string]In{
		"own name":           d.Request(d.local+"/a", "/switch/b"),
		"is a file":          d.Request(d.local+"/a", "/switch/a", In{"kind": "folder"}),
		"no such file":       d.Request(d.local+"/absent", "/switch/absent"),
		"must be absolute":   d.Request("a", "/switch/a"),
		"neither a file":     d.Request(d.local+"/pipe", "/switch/pipe"),
		"not on the device":  d.Request(d.local+"/a", "/switch/absent/a"),
		"in the way":         d.Request(d.local+"/clash", "/switch/clash"),
		"free":               d.Request(d.local+"/vast", "/switch/vast"),
		"no such storage":    d.Request(d.local+"/a", "/switch/a", In{"storageId": 99}),
		"read-only":          d.Request(d.local+"/a", "/a", In{"storageId": d.Storage("album")}),
		"one file at a time": d.Request(d.local+"/dir", "/dir", In{"storageId": d.Storage("installer")}),
		"read back":          d.Request(d.local+"/a", "/a", In{"storageId": d.Storage("installer"), "verify": "sha256"}),
	} {
		Says(t, d.Refused(transfer.BadRequest, "transfer.plan", in).Message, says)
	}
}

func TestLayeredFS(t *testing.T) {
	const title = "atmosphere/contents/0100abCDEF012000/"
	d := simple(t, Tree{
		"local/mod/" + title + "romfs/a": "new", "local/mod/README": "", "sd/" + title + "romfs/a": "old", "local/empty/atmosphere/contents/": "",
		"local/short/atmosphere/contents/0100/a": "", "local/wide/" + title + "a": "", "local/wide/atmosphere/package3": "",
	})
	kind := In{"kind": "layeredfs"}
	d.unattended()
	d.lacks("destinationRoot", "transfer.plan", d.Request(d.local+"/mod", "/", kind))
	d.change(In{"allow": In{"destinationRoots": roots("sdCard", "/atmosphere/contents")}})
	d.lacks("destinationRoot", "transfer.plan", d.Request(d.local+"/wide", "/", kind))
	for _, source := range []string{"/empty", "/short", "/mod/README", "/mod/atmosphere"} {
		d.Refused(transfer.InvalidPackage, "transfer.plan", d.Request(d.local+source, "/", kind))
	}
	d.Refused(transfer.BadRequest, "transfer.plan", d.Request(d.local+"/mod", "/switch", kind))
	d.Refused(transfer.BadRequest, "transfer.plan", d.Request(d.local+"/mod", "/", kind, In{"storageId": d.Storage("installer")}))

	plan := d.Plan(d.local+"/mod", "/", kind)
	Says(t, fmt.Sprint(plan.Plan.Conflicts, plan.Plan.Warnings), "["+title+"romfs/a]", "README")
	d.Ends(d.Commit(plan), transfer.Completed, "")
	Holds(t, d.dir+"/sd", Tree{title + "romfs/a": "new", "switch/": ""})
}

func TestADeviceThatCannotRename(t *testing.T) {
	t.Parallel()
	d := newDesk(t, Tree{"local/old": "new", "local/new": "new", "sd/switch/old": "old"}, sim.Quirks{NoRename: true}, Options{})
	d.unattended()
	Says(t, d.Refused(transfer.BadRequest, "transfer.plan", d.Request(d.local+"/old", "/switch/old")).Message, "cannot rename", "/switch/old")
	d.device.SetRoom(1)
	d.Ends(d.Commit(d.Plan(d.local+"/new", "/switch/new")), transfer.Failed, transfer.Internal)
	Holds(t, d.card, Tree{"old": "old"})
	d.device.SetRoom(-1)
	plan := d.Plan(d.local+"/new", "/switch/new")
	Says(t, plan.Plan.Warnings[0], "cannot rename")
	d.Ends(d.Commit(plan), transfer.Completed, "")
	Holds(t, d.card, Tree{"old": "old", "new": "new"})
}

func TestADeviceThatOnlyClaimsToRename(t *testing.T) {
	t.Parallel()
	d := newDesk(t, Tree{"local/old": "new", "local/new": "new", "sd/switch/old": "old"}, sim.Quirks{EmptyPromise: true}, Options{})
	d.unattended()
	d.Ends(d.Commit(d.Plan(d.local+"/old", "/switch/old")), transfer.Failed, transfer.Internal)
	Says(t, d.Refused(transfer.BadRequest, "transfer.plan", d.Request(d.local+"/old", "/switch/old")).Message, "cannot rename")
	d.replug() // which forgets that
	d.Send(d.local+"/new", "/switch/new")
	Holds(t, d.card, Tree{"old": "old", "new": "new"})
}

func TestOnlyWhatWasApprovedIsReplaced(t *testing.T) {
	for name, before := range map[string]Tree{"a file appears": {}, "a file changes": {"sd/switch/a": "old"}} {
		for _, late := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", late: ", late), func(t *testing.T) {
				t.Parallel()
				d := newDesk(t, before, sim.Quirks{}, Options{Limits: map[string]int64{"transferRelistMs": 0}})
				started := d.Commit(d.Plan(Write(t, d.local, Tree{"a": "ours"})+"/a", "/switch/a"))
				if intrude := func() { Write(t, d.card, Tree{"a": "somebody else's"}) }; late {
					d.before(wire.SendObject, 1, intrude)
				} else {
					intrude()
				}
				d.decide(true)
				d.Ends(started, transfer.Failed, transfer.SourceChanged)
				Holds(t, d.card, Tree{"a": "somebody else's"})
			})
		}
	}
}

func TestAGarbledNameIsTakenAwayAgain(t *testing.T) {
	t.Parallel()
	d := newDesk(t, Tree{"local/😀": "x"}, sim.Quirks{Listed: func(name string) string { return strings.ReplaceAll(name, "😀", "_") }}, Options{})
	d.unattended()
	Says(t, d.Ends(d.Commit(d.Plan(d.local+"/😀", "/switch/😀")), transfer.Failed, transfer.Internal).Message, `lists it as the file "_"`)
	Holds(t, d.card, nil)
}

func TestReadingBackCatchesWhatAListingCannot(t *testing.T) {
	d := simple(t, Tree{"local/a": "new", "sd/switch/a": "old"})
	rot := func() {
		for name := range Read(t, d.card) {
			if name != "a" {
				Write(t, d.card, Tree{name: "rot"})
			}
		}
	}
	d.unattended()
	d.before(wire.GetObject, 1, rot)
	Says(t, d.Ends(d.Commit(d.Plan(d.local+"/a", "/switch/a", In{"verify": "sha256"})), transfer.Failed, transfer.Internal).Message, "differs")
	Holds(t, d.card, Tree{"a": "old"})

	d.before(wire.GetObject, 2, func() { Write(t, d.card, Tree{"a": "rot"}) })
	d.Ends(d.owner.Commit(d.owner.Plan("/switch/a", d.local+"/a", download, In{"verify": "sha256"})), transfer.Failed, transfer.Internal)
	Holds(t, d.local, Tree{"a": "new"})
}

var download = In{"direction": "download"}

// hostile has the device list some files under names that no folder can hold.
var hostile = sim.Quirks{Listed: strings.NewReplacer("UP", "../../escaped", "ABS", "/tmp/escaped", "DOTS", "..", "BACK", `..\x`, "NONE", "", "TWIN", "ok").Replace}

func TestDownloadsStayInTheirFolder(t *testing.T) {
	t.Parallel()
	d := newDesk(t, Tree{
		"sd/switch/d/ok": "ok", "sd/switch/d/TWIN": "ok", "sd/switch/d/UP": "x", "sd/switch/d/ABS": "x", "sd/switch/d/DOTS/a": "x", "sd/switch/d/BACK": "x", "sd/switch/d/NONE": "x",
		"sd/private": "x", "box/in/": "", "outside/": "",
	}, hostile, Options{})
	in := d.dir + "/box/in"
	d.lacks("downloadRoot", "transfer.plan", d.Request("/switch/d", d.local+"/d", download))
	d.change(In{"allow": In{"downloadRoots": []string{in}}})
	d.lacks("destinationRoot", "transfer.plan", d.Request("/private", in+"/private", download))

	d.link("../../outside", "box/in/d")
	d.Refused(transfer.BadRequest, "transfer.plan", d.Request("/switch/d", in+"/d", download))
	d.lacks("downloadRoot", "transfer.plan", d.Request("/switch/d/ok", in+"/d/ok", download))
	Check(t, os.Remove(in+"/d"))

	started := d.Commit(d.Plan("/switch/d", in+"/d", download))
	d.link("../../outside", "box/in/d")
	d.decide(true)
	d.Ends(started, transfer.Failed, transfer.SourceChanged)
	Check(t, os.Remove(in+"/d"))

	d.unattended()
	plan := d.Plan("/switch/d", in+"/d", download)
	Says(t, plan.Plan.Warnings[0], "../../escaped")
	d.Ends(d.Commit(plan), transfer.Completed, "")
	Holds(t, d.dir+"/box", Tree{"in/d/ok": "ok"})
	Holds(t, d.dir+"/outside", nil)

	plan = d.Plan("/switch/d", in+"/d", download)
	Write(t, d.card, Tree{"d/more": ""})
	d.Ends(d.Commit(plan), transfer.Failed, transfer.SourceChanged)
}
