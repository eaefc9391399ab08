package programs

import (
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/disk"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/options"
	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/unknown"
)

// wrapper is a program that runs the command in its arguments. The value of an option
// with the role "script" is given to a shell instead.
type wrapper struct {
	options     options.Syntax
	operands    int      // how many of its own come before the command
	assignments bool     // NAME=VALUE words may come before the command
	inert       []string // options with which it runs nothing
	shell       []string // options with which it starts a shell, if there is no command
	opaque      bool
}

func (w wrapper) row() Program {
	return Program{Options: w.options, Leading: true, Opaque: w.opaque, Does: w.run}
}

// builtIn is a wrapper that the shell runs itself.
func (w wrapper) builtIn() Program {
	row := w.row()
	row.SameShell = true
	return row
}

// after is a program that is a wrapper after one of its subcommands, and opaque after any other.
func after(subcommands string, w wrapper) Program {
	w.opaque = true
	return Program{Opaque: true, Subcommands: rows{subcommands: w.row()}}
}

var names = strings.Fields

func wrappers() rows {
	const packageOptions = "-p|--package= -c|--call=script -w|--workspace= --registry="
	return rows{
		"builtin nocorrect noglob -": wrapper{}.builtIn(),
		"repeat":                     wrapper{operands: 1}.builtIn(),
		"command":                    {Leading: true, SameShell: true, Does: command},

		"arch busybox toybox chronic nohup setsid unbuffer": wrapper{}.row(),

		"exec":       wrapper{options: "-a="}.row(),
		"caffeinate": wrapper{options: "-t= -w="}.row(),
		"chrt":       wrapper{operands: 1, inert: names("-p --pid")}.row(),
		"taskset":    wrapper{operands: 1, inert: names("-p --pid")}.row(),
		"ionice":     wrapper{options: "-c|--class= -n|--classdata=", inert: names("-p -P -u")}.row(),
		"nice":       wrapper{options: "-n|--adjustment="}.row(),
		"stdbuf":     wrapper{options: "-e|--error= -i|--input= -o|--output="}.row(),
		"time":       wrapper{options: "-f|--format= -o|--output=write"}.row(),
		"timeout":    wrapper{options: "-k|--kill-after= -s|--signal=", operands: 1}.row(),
		"strace":     wrapper{options: "-a= -b= -e|--trace= -E= -I= -o|--output=write -O= -p|--attach= -P= -s= -S= -u|--user= -U= -X=", opaque: true}.row(),
		"xvfb-run":   wrapper{options: "-n= -s|--server-args= -e=write -f=write", opaque: true}.row(),
		"unshare":    wrapper{options: "-w|--wd=folder -R|--root= -S= -G= --map-user= --map-group=", opaque: true}.row(),
		"pkexec":     wrapper{options: "--user="}.row(),
		"doas":       wrapper{options: "-a= -C= -u=", inert: names("-C -L"), shell: names("-s")}.row(),
		"sudoedit":   {Options: "-u|--user= -g|--group=", Opaque: true, Does: editsAtATerminal},
		"sudo": wrapper{
			options: "-a= -C|--close-from= -c= -D|--chdir=folder -g|--group= -h|--host= -p|--prompt= -R|--chroot= -r|--role= " +
				"-T|--command-timeout= -t|--type= -U|--other-user= -u|--user= -i|--login -s|--shell -e|--edit -l|--list -V|--version",
			assignments: true, inert: names("--edit --list --version"), shell: names("--login --shell"),
		}.row(),
		"cross-env": wrapper{assignments: true}.row(),
		"entr":      wrapper{opaque: true}.row(),
		"watchexec": wrapper{options: "-e|--exts= -w|--watch= -i|--ignore= -f|--filter= -d|--debounce=", opaque: true}.row(),
		"dotenv":    {Options: "-e=read -v= -c=", Opaque: true, Does: runsAfterDashes},
		"dotenvx doppler infisical op aws-vault chamber": {Opaque: true, Does: runsAfterDashes},
		"zargs":     {Leading: true, Does: zargs},
		"at batch":  {Options: "-f=read -q= -t=", Opaque: true, Does: func(c *Call) { c.runInput(nil) }},
		"nix-shell": {Options: "--run|--command=script -p|--packages -A= -I=", Opaque: true, Does: runsScriptOptions},
		"nix":       {Opaque: true, Subcommands: rows{"develop shell": {Opaque: true, Does: runsAfter("-c", "--command")}}},

		"concurrently hyperfine": {Options: "-n|--names|--command-name= -c= -w|--warmup= -r|--runs= -p|--prepare=script -s|--setup=script", Opaque: true, Does: runsEachOperand},

		"systemd-run": wrapper{options: "-u|--unit= -p|--property= -E|--setenv= --working-directory=folder --on-active= --uid=", opaque: true}.row(),

		"env":        {Options: envOptions, Leading: true, Does: env},
		"flock":      {Options: flockOptions, Leading: true, Does: flock},
		"su runuser": {Options: "-c|--command|--session-command= -g|--group= -G|--supp-group= -s|--shell= -u|--user= -w|--whitelist-environment=", Does: su},
		"watch":      {Options: "-n|--interval= -q|--equexit= -d[=] -x|--exec", Leading: true, Does: watch},
		"xargs":      {Options: xargsOptions, Leading: true, Does: xargs},
		"parallel":   {Options: parallelOptions, Leading: true, Does: parallel},

		// These give a command a terminal.
		"script": {Options: scriptOptions, Leading: true, Does: script},
		"expect": {Options: "-c= -f=", Opaque: true, Does: expect},
		"socat":  {Opaque: true, Does: socat},
		"screen": {Options: "-S= -c= -t= -p= -X=", Leading: true, Opaque: true, Does: screen},
		"tmux": {Options: "-L= -S= -f= -c=", Opaque: true, Subcommands: rows{
			"new-session new new-window neww split-window splitw respawn-pane run-shell run": {
				Options: "-c=folder -e= -F= -l= -n= -s= -t= -x= -y=", Leading: true, Opaque: true, Does: tmuxCommand,
			},
			"send-keys send": {Options: "-t= -N=", Leading: true, Opaque: true, Does: tmuxKeys},
		}},

		// These run a command in a project's environment.
		"npx bunx pnpx": wrapper{options: packageOptions, opaque: true}.row(),
		"uvx":           wrapper{options: "--from= --with= -p|--python=", opaque: true}.row(),
		"npm":           after("exec x", wrapper{options: packageOptions}),
		"pnpm yarn": {Options: "-C|--dir|--cwd=folder -F|--filter=", Opaque: true, Does: runsRimraf, Subcommands: rows{
			"exec dlx": wrapper{options: packageOptions, opaque: true}.row(),
		}},
		"bundle":                      after("exec", wrapper{}),
		"pipenv poetry pdm hatch rye": after("run", wrapper{}),
		"railway":                     after("run", wrapper{options: "-s|--service= -e|--environment="}),
		"direnv":                      after("exec", wrapper{operands: 1}),
		"conda":                       after("run", wrapper{options: "-n|--name= -p|--prefix= --cwd=folder"}),
		"uv":                          after("run", wrapper{options: "-p|--python= -w|--with= --directory=folder --env-file=read --extra= --group= --package= --project="}),
		"mise":                        {Opaque: true, Subcommands: rows{"exec x": {Opaque: true, Does: runsAfterDashes}}},
	}
}

func (w wrapper) run(c *Call) {
	if c.Has(w.inert...) {
		return
	}
	runsScriptOptions(c)
	command := skip(c.rest(), w.operands)
	if w.assignments {
		command = c.exportAssignments(command)
	}
	if len(command) == 0 && c.Has(w.shell...) {
		c.runInput(nil)
	}
	c.Run(command)
}

func runsScriptOptions(c *Call) {
	for _, option := range c.Options {
		if option.Role == "script" {
			c.RunScript(option.Value, nil)
		}
	}
}

func runsEachOperand(c *Call) {
	runsScriptOptions(c)
	for _, script := range c.Operands {
		c.typed(script)
	}
}

// runsAfter is for a program whose command is all that follows one of some words.
func runsAfter(marks ...string) func(*Call) {
	return func(c *Call) {
		if at := slices.IndexFunc(c.words, func(word Word) bool { return slices.Contains(marks, word.Value) }); at >= 0 {
			c.Run(c.words[at+1:])
		}
	}
}

// runsRimraf is for the package managers that take a program's name for a subcommand. Any other may be a script's.
func runsRimraf(c *Call) {
	if c.operand(0) == "rimraf" {
		c.Run(c.rest())
	}
}

// exportAssignments returns the words after those that set a variable or, as env's -, clear all.
func (c *Call) exportAssignments(words []Word) []Word {
	for len(words) > 0 {
		name, value, assigns := strings.Cut(words[0].Value, "=")
		loadsFile := len(c.Unknowns().Origin(name).Reads) > 0 && len(words) > 1 // as in env $(cat .env) make
		if !assigns && name != "-" && !loadsFile {
			break
		}
		if assigns {
			c.Export(name, value)
		}
		words = words[1:]
	}
	return words
}

func command(c *Call) {
	if c.Has("-v", "-V") {
		which(c)
		return
	}
	c.Run(c.rest())
}

const envOptions = "-a|--argv0= -C|--chdir=folder -P= -S|--split-string= -u|--unset= -i|--ignore-environment"

func env(c *Call) {
	for _, name := range c.Values("--unset") {
		c.Export(name, "")
	}
	command := c.rest()
	if c.Has("--split-string") {
		command = slices.Concat(Words(splitQuoted(c.Value("--split-string"))...), command)
		own := options.Syntax(envOptions).ParseLeading(valuesOf(command))
		if own.Has("--split-string", "--chdir") {
			c.Run(slices.Concat(Words("env"), command))
			return
		}
		command = command[own.First:]
	}
	c.Run(c.exportAssignments(command))
}

const flockOptions = "-c|--command= -E|--conflict-exit-code= -w|--wait|--timeout="

// flock takes -c also after its lock file.
func flock(c *Call) {
	if strings.Trim(c.operand(0), "0123456789") != "" && c.kind(c.operand(0)) <= disk.Missing {
		c.change(c.operand(0))
	}
	later := options.Syntax(flockOptions).ParseLeading(skip(c.Operands, 1))
	if scripts := append(c.Values("--command"), later.Values("--command")...); len(scripts) > 0 {
		c.RunScript(scripts[0], nil)
		return
	}
	c.Run(skip(c.rest(), 1))
}

func su(c *Call) {
	switch {
	case c.Has("--user") && c.AfterDashes != nil:
		c.Run(c.words[len(c.words)-len(c.AfterDashes):])
	case c.Has("--user"):
		c.Run(c.rest())
	case c.Has("--command"):
		c.RunScript(c.Value("--command"), nil)
	default:
		c.runInput(nil)
	}
}

func watch(c *Call) {
	if c.Has("--exec") {
		c.Run(c.rest())
		return
	}
	c.RunScript(strings.Join(c.Operands, " "), nil)
}

func runsAfterDashes(c *Call) { c.Run(c.words[len(c.words)-len(c.AfterDashes):]) }

// runInput is for a shell that reads its script from standard input.
func (c *Call) runInput(args []string) {
	script := c.Input()
	c.TakeInput()
	if unknown.Begins(script) {
		c.RunsCode(script)
		return
	}
	c.RunScript(script, args)
}
