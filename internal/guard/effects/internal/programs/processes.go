package programs

import "strings"

// processes are the programs that control others. They touch no file by name, and
// are here so that guards get their options and operands right.
func processes() rows {
	return rows{
		"kill":          {Normalize: killArguments, Options: "-s|--signal= -n=", Leading: true, Opaque: true},
		"pkill killall": {Options: "--signal= -u|--user|--euid= -U= -P|--parent= -g= -t= -F|--pidfile=read", Opaque: true},
		"systemctl":     {Options: "-s|--signal= -t|--type= -p|--property= -H|--host= -M|--machine= -n|--lines= -o|--output=", Opaque: true},
		"patchbay": {
			Options:     "-h|--help -y|--yes --socket= --dev= --shell= --prompt= --input= --tool= --rule= --path= --for=",
			Opaque:      true,
			Subcommands: rows{"mask": wrapper{options: "--socket=", opaque: true}.row()},
		},
	}
}

// killArguments ends the options after the signal, since -1 is then every process.
func killArguments(args []string) []string {
	if len(args) < 2 || !strings.HasPrefix(args[0], "-") || args[0] == "--" || args[1] == "--" {
		return args
	}
	signal := 1
	if args[0] == "-s" || args[0] == "-n" {
		signal = 2
	}
	return append(append(args[:signal:signal], "--"), args[signal:]...)
}
