package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/registry/approval"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// An entry in words. These are made when it is read, so old entries have them too.

func sentenceOf(e client.AuditEntry) string {
	who := nameOf(e.Who)
	switch e.Kind {
	case change:
		return who + " " + changeWords(e) + "."
	case refused:
		return who + " " + refusalWords(e)
	}
	return fmt.Sprintf("%s %s %s: %s", who, e.Kind, cmp.Or(requestWords[approval.Kind(e.Action)], "a request"), e.Text)
}

// nameOf is a caller at the start of a sentence.
func nameOf(who string) string {
	kind, id, _ := strings.Cut(who, " ")
	names := map[string]string{"owner": "You", "client": "An agent", "plugin": "Plugin", "board": "Board"}
	return strings.TrimSpace(cmp.Or(names[kind], kind) + " " + id)
}

var requestWords = map[approval.Kind]string{
	approval.Install:    "an install",
	approval.Transfer:   "a transfer",
	approval.Shell:      "a shell command",
	approval.Pairing:    "a pairing",
	approval.Job:        "a job",
	approval.Permission: "an assistant's question",
	approval.Tool:       "a tool call",
	approval.Policy:     "a repository's policy",
}

func refusalWords(e client.AuditEntry) string {
	words := "was refused " + e.Action
	if e.Action == otherOperations {
		words = "was refused other operations"
	}
	if e.Count > 1 {
		words += fmt.Sprintf(" %d times that day", e.Count)
	}
	if e.Text == otherReasons {
		return words + ", " + otherReasons + "."
	}
	return words + ": " + e.Text
}

// changeWords hides nothing: what it has no words for, it gives as stored.
func changeWords(e client.AuditEntry) string {
	in, whole := parseInput(e.Text)
	describe := changes[e.Action]
	if describe == nil || !whole {
		return "called " + e.Action + optional(" with %s", e.Text)
	}
	words := describe(in)
	return words + optional(" (%s)", strings.Join(in.leftOver(), " "))
}

// changes has the words for each operation that is audited.
var changes = map[string]func(input) string{
	"access.change":       accessWords,
	"boards.closePairing": say("closed pairing"),
	"boards.forget":       say("forgot board %s", "deviceId"),
	"boards.openPairing":  say("opened pairing"),
	"checkpoints.undo":    undoWords,
	"console.link":        say("made a link to the console"),
	"exceptions.add":      exceptionWords,
	"exceptions.remove":   say("removed exception %s", "id"),
	"exceptions.resume":   say("ended every pause"),
	"host.stop":           say("stopped the host"),
	"jobs.cancelWaiting":  say("cancelled every job that waited for confirmation"),
	"jobs.confirm":        say("confirmed job %s", "id"),
	"jobs.delete":         say("deleted job %s", "id"),
	"plugins.delete":      say("moved plugin %s to the trash", "id"),
	"plugins.develop":     say("ran the folder “%s” as a plugin under development", "path"),
	"plugins.disable":     say("disabled plugin %s", "id"),
	"plugins.enable":      say("enabled plugin %s", "id"),
	"shell.configure":     shellWords,
	"themes.remove":       say("removed the theme %s", "name"),
	"boards.add": func(in input) string {
		return fmt.Sprintf("added the source %s, which may raise %s", in.text("name"), series(in.list("events")...))
	},
	"boards.trust": func(in input) string {
		return in.choose("trusted", "trusted", "stopped trusting") + " board " + in.text("deviceId") + " to answer assistants' questions"
	},
	"devices.connect": func(in input) string { return "connected the device" + optional(" %s", in.text("deviceId")) },
	"devices.release": func(in input) string { return "released the device" + optional(" %s", in.text("deviceId")) },
	"exceptions.allow": func(in input) string {
		often := cmp.Or(in.choose("always", "always", "once"), "once")
		return "allowed call " + in.text("call") + " " + often + optional(": %s", strings.Join(in.list("covers"), "; "))
	},
	"exceptions.pause": func(in input) string {
		return "paused " + cmp.Or(series(in.list("plugins")...), "every guard") + lengthWords(in)
	},
	"host.backup": func(in input) string {
		return fmt.Sprintf("wrote a backup to “%s”%s", in.text("path"), in.choose("secrets", ", with the secrets", ""))
	},
	"plugins.acceptSigner": func(in input) string {
		return fmt.Sprintf("accepted “%s” as the signer of the next version of plugin %s", in.text("signer"), in.text("id"))
	},
	"plugins.grant": func(in input) string {
		return fmt.Sprintf("granted %s to plugin %s", series(in.list("grants")...), in.text("id"))
	},
	"plugins.order": func(in input) string {
		return "put the plugins in the order " + strings.Join(in.list("ids"), ", ")
	},
	"plugins.require": func(in input) string {
		return "made plugin " + in.text("id") + in.choose("required", " required", " no longer required")
	},
	"policy.trust": func(in input) string {
		return "trusted the policy of " + in.text("folder")
	},
	"policy.distrust": func(in input) string {
		return "stopped trusting the policy of " + in.text("folder")
	},
	"plugins.rollback": func(in input) string {
		delete(in, "digest") // it only keeps a repeat from undoing the rollback
		return "rolled plugin " + in.text("id") + " back to its previous version"
	},
	"plugins.set": func(in input) string {
		return fmt.Sprintf("changed %s in the settings of plugin %s", cmp.Or(series(in.list("settings")...), "nothing"), in.text("id"))
	},
	"themes.add": func(in input) string {
		named := optional(" %s", in.text("name"))
		return fmt.Sprintf("added the theme%s from “%s”%s", named, in.text("path"), in.choose("replace", ", in place of any of that name", ""))
	},
}

// say is for words whose gaps are members that an input always has.
func say(format string, keys ...string) func(input) string {
	return func(in input) string {
		var values []any
		for _, key := range keys {
			values = append(values, in.text(key))
		}
		return fmt.Sprintf(format, values...)
	}
}

func undoWords(in input) string {
	delete(in, "digest") // it only makes sure of the plan
	what := cmp.Or(optional("everything since checkpoint %s", in.text("since")), in.choose("turn", "the last turn", ""), "the last call")
	return fmt.Sprintf("undid %s in “%s”%s%s", what, in.text("folder"),
		optional(", only for %s", series(in.list("paths")...)), in.choose("force", ", even what had been changed since", ""))
}

func exceptionWords(in input) string {
	where := optional(" in “%s”", in.text("path")) + optional(" in the workspace of “%s”", in.text("workspaceOf")) + in.choose("everywhere", " everywhere", "")
	return "made an exception to the rule " + in.text("plugin") + "/" + in.text("rule") + where + lengthWords(in)
}

func lengthWords(in input) string {
	if ms := take[int64](in, "forMs"); ms > 0 {
		return " for " + (time.Duration(ms) * time.Millisecond).String()
	}
	return ""
}

func shellWords(in input) string {
	done := series(
		optional("set the level to %s", in.text("level")),
		optional("allowed “%s”", in.text("allow")),
		optional("revoked “%s”", in.text("revoke")))
	return cmp.Or(done, "changed nothing") + " in the shell policy of " + in.text("caller")
}

func accessWords(in input) string {
	done := series(
		in.choose("enabled", "turned Agent Access on", "turned Agent Access off"),
		in.choose("unattendedTransfers", "let agents transfer new files without asking", "made agents ask before each transfer"),
		in.choose("unattendedReplacements", "let agents replace files without asking", "made agents ask before they replace a file"),
		optional("allowed agents %s", rightsWords(take[client.AccessRights](in, "allow"))),
		optional("no longer allowed agents %s", rightsWords(take[client.AccessRights](in, "revoke"))))
	return cmp.Or(done, "left Agent Access as it was")
}

func rightsWords(r client.AccessRights) string {
	rights := []string{optional("to use %s", series(r.Actions...))}
	for _, root := range r.SourceRoots {
		rights = append(rights, fmt.Sprintf("to send from “%s”", root))
	}
	for _, root := range r.DownloadRoots {
		rights = append(rights, fmt.Sprintf("to fetch into “%s”", root))
	}
	for _, root := range r.DestinationRoots {
		rights = append(rights, fmt.Sprintf("to reach “%s” on %s", root.Path, root.Storage))
	}
	return series(rights...)
}

// optional formats a value, unless it is "".
func optional(format, value string) string {
	if value == "" {
		return ""
	}
	return fmt.Sprintf(format, value)
}

// series joins the items that are not "", as in "a, b and c".
func series(items ...string) string {
	items = slices.DeleteFunc(slices.Clone(items), func(item string) bool { return item == "" })
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}
