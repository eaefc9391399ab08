package programs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/guard/effects/internal/options"
)

const (
	sshOptions       = "-B= -b= -c= -D= -E=write -e= -F= -I= -i= -J= -L= -l= -m= -O= -o= -P= -p= -Q= -R= -S= -W= -w= -N"
	containerOptions = "-e|--env= --env-file=read -u|--user= -w|--workdir= --detach --detach-keys= --index="
	runOptions       = containerOptions + " -v|--volume|--mount|--volumes-from= -p|--publish= --name= --network|--net= --entrypoint= --platform= " +
		"-l|--label= -m|--memory= --cpus= --gpus= --pull= --restart= --add-host= --cap-add= --security-opt= --device= -h|--hostname= --tmpfs="
	composeOptions = "-f|--file= -p|--project-name= --profile= --env-file=read --project-directory= --ansi= --progress="
	kubectlOptions = "-n|--namespace= --context= --cluster= --kubeconfig= --user= --as= -s|--server= --token= --request-timeout= -v= "
)

// remotes are the programs that run a command on another machine, or in a container.
func remotes() rows {
	// A container may have this machine's folders mounted, so what runs there is opaque.
	exec := Program{Options: containerOptions, Leading: true, Opaque: true, Does: containerExec}
	run := Program{Options: runOptions, Leading: true, Opaque: true, Does: containerRun}
	ownDashF := Program{Opaque: true} // after these, -f names no file
	compose := Program{Options: composeOptions, Opaque: true, Subcommands: rows{"exec": exec, "run": run, "rm logs": ownDashF}}
	afterDashes := Program{Opaque: true, Subcommands: rows{"exec shell": {Opaque: true, Does: podExec}}}
	sshCommand := rows{"ssh": {Options: "-c|-C|--command= --zone= --project= -a|--app=", Opaque: true, Does: remoteScript}}
	return rows{
		"ssh":                           {Options: sshOptions, Leading: true, Opaque: true, Does: ssh},
		"sshpass":                       wrapper{options: "-p= -f=read -d= -P="}.row(),
		"docker-compose podman-compose": compose,
		"docker podman nerdctl": {
			Options:     "-H|--host= -c|--context= --config= -l|--log-level= --tls --tlscacert= --tlscert= --tlskey=",
			Opaque:      true,
			Subcommands: rows{"exec": exec, "run": run, "compose": compose, "container": {Opaque: true, Subcommands: rows{"exec": exec, "run": run}}},
		},
		"lxc incus multipass": afterDashes,
		"vagrant fly flyctl":  {Opaque: true, Subcommands: sshCommand},
		"gcloud":              {Opaque: true, Subcommands: rows{"compute": {Opaque: true, Subcommands: sshCommand}}},
		"heroku":              {Opaque: true, Subcommands: rows{"run": {Options: "-a|--app= -r|--remote= -e|--env= -s|--size=", Leading: true, Opaque: true, Does: dyno}}},
		"adb":                 {Options: "-s= -t= -H= -P=", Opaque: true, Subcommands: rows{"shell": {Leading: true, Opaque: true, Does: deviceShell}}},
		"chroot":              {Options: "--userspec= --groups=", Leading: true, Opaque: true, Does: containerExec},
		"nsenter":             {Options: "-t|--target= -S= -G=", Leading: true, Opaque: true, Does: nsenter},
		"kubectl oc": {Options: kubectlOptions, Opaque: true, Subcommands: rows{
			"exec run debug": {Options: kubectlOptions + "-c|--container= -f|--filename= --image= --pod-running-timeout=", Opaque: true, Does: podExec},
		}},
	}
}

// ssh takes options also after the host, and gives the other words to a shell there.
func ssh(c *Call) {
	later := options.Syntax(sshOptions).ParseLeading(skip(c.Operands, 1))
	if len(c.Operands) == 0 || c.Has("-N", "-W", "-O") || later.Has("-N", "-W", "-O") {
		return
	}
	c.GoRemote(c.operand(0))
	if len(later.Operands) == 0 {
		c.runInput(nil)
		return
	}
	c.RunScript(strings.Join(later.Operands, " "), nil)
}

func containerExec(c *Call) {
	c.GoRemote(c.operand(0))
	if c.Has("--workdir") {
		c.ChangeFolder(c.Value("--workdir"))
	}
	command := skip(c.rest(), 1)
	if len(command) > 0 && command[0].Value == "--" {
		command = command[1:]
	}
	c.Run(command)
}

func podExec(c *Call) {
	c.GoRemote(cmp.Or(c.Value("--filename"), c.operand(0)))
	if c.AfterDashes == nil {
		c.Run(Words(skip(c.Operands, 1)...))
		return
	}
	runsAfterDashes(c)
}

// containerRun leaves alone a new container that shares no folder, since nothing in it lasts.
func containerRun(c *Call) {
	sharesFolders := c.Has("--volume") || strings.Contains(c.Name, "compose") || slices.Contains(c.Outer.Operands, "compose")
	if sharesFolders && !c.Has("--entrypoint") {
		containerExec(c)
	}
}

func remoteScript(c *Call) {
	c.GoRemote(cmp.Or(c.Value("--app"), c.operand(0), c.Name))
	c.RunScript(c.Value("--command"), nil)
}

func deviceShell(c *Call) {
	c.GoRemote(cmp.Or(c.Outer.Value("-s"), c.Name))
	c.RunScript(strings.Join(c.Operands, " "), nil)
}

func dyno(c *Call) {
	c.GoRemote(cmp.Or(c.Value("--app"), c.Name))
	c.RunScript(strings.Join(c.Operands, " "), nil)
}

func nsenter(c *Call) {
	c.GoRemote(cmp.Or(c.Value("--target"), c.Name))
	c.Run(c.rest())
}
