package programs

import (
	"cmp"
	"path"
	"strings"

	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/unknown"
)

const (
	rsyncOptions = "-r|--recursive -a|--archive -n|--dry-run -e|--rsh= -f|--filter= -b|--backup -R|--relative --exclude= --include= " +
		"--exclude-from=read --include-from=read --files-from=read --log-file=write --rsync-path= --port= --chmod= --chown= --bwlimit= --timeout= " +
		"--delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after --delete-excluded --remove-source-files"
	curlOptions = "-o|--output= -O|--remote-name|--remote-name-all -J|--remote-header-name --output-dir= -T|--upload-file= --url= " +
		"-d|--data|--data-binary|--data-ascii|--data-urlencode|--json= --data-raw= -F|--form= -H|--header= -I|--head -X|--request= " +
		"-D|--dump-header=write -c|--cookie-jar=write --trace=write --trace-ascii=write --stderr=write -K|--config=read -b|--cookie= " +
		"-u|--user= -A|--user-agent= -e|--referer= -x|--proxy= -m|--max-time= -w|--write-out= -r|--range= -C|--continue-at= -E|--cert= " +
		"--key= --cacert= --connect-timeout= --retry= --retry-delay= --resolve= --proto= --unix-socket="
	wgetOptions = "-O|--output-document= -P|--directory-prefix= -o|--output-file=write -a|--append-output=write -i|--input-file=read " +
		"-r|--recursive|-m|--mirror --content-disposition --spider --post-file|--body-file= --post-data= --header= -U|--user-agent= " +
		"-t|--tries= -T|--timeout= -n= --save-cookies=write"
)

// transfers are the programs that move files between machines. They are opaque
// where the other side decides what happens.
func transfers() rows {
	return rows{
		"rsync":      {Options: rsyncOptions, Does: rsync},
		"scp":        {Options: "-r|--recursive -i= -P= -o= -F= -J= -c= -l= -S=", Does: scp},
		"curl":       {Options: curlOptions, Opaque: true, Does: curl},
		"wget wget2": {Options: wgetOptions, Opaque: true, Does: wget},
	}
}

// remotePath reads HOST:PATH.
func remotePath(name string) (string, bool) {
	host, file, found := strings.Cut(name, ":")
	return cmp.Or(file, "."), found && !strings.Contains(host, "/")
}

func scp(c *Call) { c.synchronize(copying{recursive: c.Has("--recursive")}) }

func rsync(c *Call) {
	if c.Has("--dry-run") {
		return
	}
	if c.Has("--backup", "--relative", "--files-from", "--delete-excluded") {
		c.Opaque()
	}
	how := copying{recursive: c.Has("--recursive", "--archive"), keeps: c.keepsDestination(), onLink: true, mirrors: c.Has("--delete", "--delete-excluded")}
	if !c.Has("--include", "--include-from", "--filter", "--delete-excluded") {
		how.excluded = c.Values("--exclude")
	}
	c.synchronize(how)
}

func (c *Call) synchronize(how copying) {
	if len(c.Operands) < 2 {
		return
	}
	sources, destination := c.Operands[:len(c.Operands)-1], c.Operands[len(c.Operands)-1]
	farDestination, sends := remotePath(destination)
	for _, source := range sources {
		farSource, fetches := remotePath(source)
		name := path.Base(farSource)
		if !fetches {
			name = path.Base(source)
		}
		// To rsync, a final slash means what the folder holds.
		isContent := c.Name == "rsync" && strings.HasSuffix(source, "/")
		to := destination
		if sends {
			to = farDestination
		}
		isFolder := len(sources) > 1 || strings.HasSuffix(to, "/") || !sends && c.kind(to) == disk.Folder
		if !isContent && (isFolder || c.Name == "rsync" && c.stat(source, false).Kind == disk.Folder) {
			to = join(to, name)
		}
		switch {
		case sends:
			c.send(source, to, how)
		case fetches:
			c.Touch(Access{Do: Read, Path: farSource, Remote: true, Recursive: how.recursive})
			c.copyTree(transfer{c.madeFrom(), to}, how, c.madeFrom())
		default:
			c.copy(transfer{source, to}, how)
		}
		if c.Has("--remove-source-files") && !fetches {
			c.Touch(Access{Do: Delete, Path: source, Recursive: true, MovedTo: to})
		}
	}
}

func (c *Call) send(source, destination string, how copying) {
	c.Touch(Access{Do: Read, Path: source, Recursive: how.recursive})
	c.Touch(Access{Do: Write, Path: destination, Remote: true, Recursive: how.recursive})
	if how.mirrors {
		c.Touch(Access{Do: Delete, Path: c.someBelow(destination), Remote: true})
	}
}

// curl prints what it uploads, since that has left the machine.
func curl(c *Call) {
	uploads := c.Values("--upload-file")
	for _, value := range c.Values("--data", "--form", "--header") {
		if name, file, found := strings.Cut(strings.Replace(value, "=<", "=@", 1), "@"); found && (name == "" || strings.HasSuffix(name, "=")) {
			file, _, _ = strings.Cut(file, ";")
			uploads = append(uploads, file)
		}
	}
	sent := strings.Join(c.args(), "")
	for _, name := range uploads {
		sent += c.read(name)
	}
	c.Print(c.madeFrom(sent))

	names := c.Values("--output")
	if c.Has("--remote-name") {
		names = append(names, c.downloadNames(c.Has("--remote-header-name"))...)
	}
	c.download(c.Value("--output-dir"), names)
}

func wget(c *Call) {
	sent := strings.Join(c.args(), "")
	for _, name := range c.Values("--post-file") {
		sent += c.read(name)
	}
	c.Print(c.madeFrom(sent))

	switch folder := c.Value("--directory-prefix"); {
	case c.Has("--spider"):
	case c.Has("--output-document"):
		c.download("", c.Values("--output-document"))
	case c.Has("--recursive", "--input-file"):
		c.change(c.someBelow(cmp.Or(folder, ".")))
	default:
		c.download(folder, c.downloadNames(c.Has("--content-disposition")))
	}
}

// downloadNames are those that the URLs end in, unless the server chooses them.
func (c *Call) downloadNames(byServer bool) (names []string) {
	for _, url := range append(c.Values("--url"), c.Operands...) {
		location, _, _ := strings.Cut(url, "?")
		if byServer || unknown.Begins(path.Base(location)) {
			location = c.someName()
		}
		names = append(names, path.Base(location))
	}
	return names
}

func (c *Call) download(folder string, names []string) {
	for _, name := range names {
		if name != "-" {
			c.replace(c.inFolder(folder, name), c.madeFrom())
		}
	}
}
