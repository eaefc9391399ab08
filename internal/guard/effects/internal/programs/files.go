package programs

import (
	"cmp"
	"path"
	"strings"

	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/unknown"
)

const destinationOptions = "-t|--target-directory= -T|--no-target-directory -b|--backup -S|--suffix= "

// files are the programs that make, copy, move and delete files.
func files() rows {
	return rows{
		"rm srm":          {Options: "-r|-R|--recursive -f|--force", Does: removes},
		"unlink":          {Does: removes},
		"rimraf":          {Does: removesTrees},
		"rmdir":           {Options: "-p|--parents", Does: rmdir},
		"shred":           {Options: "-u|--remove -n|--iterations= -s|--size= --random-source=read", Does: shred},
		"trash trash-put": {Opaque: true, Does: trash},
		"touch":           {Options: "-c|--no-create -d|--date= -t= -r|--reference=", Does: writesEach},
		"mkfifo":          {Options: "-m|--mode=", Does: writesEach},
		"mkdir":           {Options: "-p|--parents -m|--mode=", Does: mkdir},
		"mktemp":          {Options: "-d|--directory -u|--dry-run -t -p= --tmpdir[=] --suffix=", Does: mktemp},

		"chmod chown chgrp chattr chflags": {Options: "-R|--recursive -h|--no-dereference --reference= --from=", Does: changesMode},

		"cp": {
			Options: destinationOptions + "-r|-R|--recursive -a|--archive -n|--no-clobber --update[=] -s|--symbolic-link -l|--link --parents --remove-destination",
			Does:    cp,
		},
		"mv":      {Options: destinationOptions + "-n|--no-clobber --update[=] -f|--force", Does: mv},
		"ln":      {Options: destinationOptions + "-s|--symbolic -f|--force -n|-h|--no-dereference -r|--relative", Does: ln},
		"install": {Options: destinationOptions + "-d|--directory -m|--mode= -o|--owner= -g|--group=", Does: install},
	}
}

func removes(c *Call) {
	for _, name := range c.Operands {
		c.Touch(Access{Do: Delete, Path: name, Recursive: c.Has("--recursive")})
	}
	c.Print("")
}

func removesTrees(c *Call) {
	for _, name := range c.Operands {
		c.Touch(Access{Do: Delete, Path: name, Recursive: true})
	}
}

func rmdir(c *Call) {
	for _, name := range c.Operands {
		c.Touch(Access{Do: Delete, Path: name})
		for parent := parentOf(name); c.Has("--parents") && parent != name && parent != "." && parent != "/"; parent = parentOf(name) {
			c.Touch(Access{Do: Delete, Path: parent})
			name = parent
		}
	}
}

// shred leaves nothing of a file, whether or not it keeps its name.
func shred(c *Call) {
	for _, name := range c.Operands {
		c.Touch(Access{Do: Write, Path: name, Replaces: true})
		if c.Has("--remove") {
			c.Touch(Access{Do: Delete, Path: name})
		}
	}
}

func trash(c *Call) {
	for _, name := range c.Operands {
		c.Touch(Access{Do: Delete, Path: name, Recursive: true, MovedTo: join(c.madeFrom(), path.Base(name))})
	}
}

func writesEach(c *Call) {
	for _, name := range c.Operands {
		c.change(name)
	}
	c.Print("")
}

func mkdir(c *Call) {
	for _, name := range c.Operands {
		c.makeFolder(name)
	}
	c.Print("")
}

func (c *Call) makeFolder(name string) {
	if c.kind(name) <= disk.Missing {
		c.Touch(Access{Do: Write, Path: name, Becomes: disk.Entry{Kind: disk.Folder}})
	}
}

func mktemp(c *Call) {
	folder := c.Value("-p", "--tmpdir")
	if folder == "" && (len(c.Operands) == 0 || c.Has("-t", "--tmpdir")) {
		folder = cmp.Or(c.Variable("TMPDIR"), "/tmp")
	}
	prefix, _, _ := strings.Cut(cmp.Or(c.operand(0), "tmp.XXX"), "XXX")
	name := c.inFolder(folder, prefix+c.someName())
	if !c.Has("--dry-run") {
		c.Touch(Access{Do: Write, Path: name, Recursive: c.Has("--directory")})
	}
	c.Print(name + "\n")
}

// transfer is one source of cp or its like, and the path that it gets.
type transfer struct{ from, to string }

// transfers reads SOURCE DESTINATION, SOURCE... FOLDER, or --target-directory.
func (c *Call) transfers() (all []transfer) {
	if c.Has("--backup", "--suffix") {
		c.Opaque()
	}
	sources, destination := c.Operands, c.Value("--target-directory")
	isFolder := destination != ""
	if !isFolder && len(sources) < 2 {
		return nil
	}
	if !isFolder {
		sources, destination = sources[:len(sources)-1], sources[len(sources)-1]
		isFolder = len(sources) > 1 || c.takesFilesInto(destination, sources[0])
	}
	for _, source := range sources {
		name := path.Base(source)
		if c.Has("--parents") {
			name = source
		}
		// Where only running would tell, it may be either.
		inDoubt := !isFolder && c.kind(destination) == disk.Unknown && !unknown.Ends(destination) && !c.Has("--no-target-directory")
		switch {
		case isFolder:
			all = append(all, transfer{source, join(destination, name)})
		case inDoubt:
			all = append(all, transfer{source, destination}, transfer{source, join(destination, name) + unknown.Doubt})
		default:
			all = append(all, transfer{source, destination})
		}
	}
	return all
}

func (c *Call) takesFilesInto(destination, source string) bool {
	if c.Has("--no-target-directory") {
		return false
	}
	kind := c.stat(destination, !c.Has("--no-dereference")).Kind
	// A folder that goes to a new name with a slash becomes that name.
	return kind == disk.Folder || strings.HasSuffix(destination, "/") && c.kind(source) != disk.Folder
}

// keepsDestination reports whether a file that is there already stays, under its own name or a backup's.
func (c *Call) keepsDestination() bool {
	return c.Has("--no-clobber", "--backup", "--ignore-existing") || strings.HasPrefix(c.Value("--update"), "none")
}

func cp(c *Call) {
	how := copying{recursive: c.Has("--recursive", "--archive"), keeps: c.keepsDestination(), onLink: c.Has("--remove-destination")}
	for _, t := range c.transfers() {
		if c.Has("--symbolic-link", "--link") && !how.recursive {
			c.link(t, !c.Has("--link"))
		} else {
			c.copy(t, how)
		}
	}
	c.Print("")
}

func install(c *Call) {
	if c.Has("--directory") {
		for _, name := range c.Operands {
			c.Touch(Access{Do: Write, Path: name, Becomes: disk.Entry{Kind: disk.Folder}})
		}
		return
	}
	for _, t := range c.transfers() {
		c.copy(t, copying{onLink: true, keeps: c.keepsDestination()})
	}
}

func mv(c *Call) {
	for _, t := range c.transfers() {
		c.move(t)
	}
	c.Print("")
}

func (c *Call) move(t transfer) {
	kind := c.stat(t.from, false).Kind
	c.Touch(Access{Do: Write, Path: t.to, Recursive: kind == disk.Folder || kind == disk.Unknown, OnLink: true, Replaces: !c.keepsDestination(), CopyOf: t.from})
	c.Touch(Access{Do: Delete, Path: t.from, Recursive: true, MovedTo: t.to})
}

func ln(c *Call) {
	if len(c.Operands) == 1 && !c.Has("--target-directory") {
		c.Operands = []string{c.Operands[0], "."}
	}
	for _, t := range c.transfers() {
		c.link(t, c.Has("--symbolic") && !c.Has("--relative"))
	}
	c.Print("")
}

// link plans a hard link as a symbolic one, since a write through either reaches the source.
func (c *Call) link(t transfer, asWritten bool) {
	becomes := disk.Entry{Kind: disk.Link, Target: t.from}
	real, located := c.Locate(t.from, true)
	switch {
	case unknown.In(t.from), !asWritten && !located:
		becomes = disk.Entry{}
		c.Opaque()
	case !asWritten:
		becomes.Target = real
	}
	c.Touch(Access{Do: Write, Path: t.to, OnLink: true, Replaces: c.Has("--force"), Becomes: becomes})
}
