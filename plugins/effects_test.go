package plugins_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/author/rehearsal"
	"github.com/patchbay-host/patchbay/internal/wiring/station"
	"github.com/patchbay-host/patchbay/sdk/client"
)

// The guards against a real disk. No line is ever run.

const deskScript = `
mkdir -p home/.ssh home/.config/codex home/dotfiles home/.claude home/hostdata tmp && cd home
touch .ssh/deploy .ssh/deploy.pub dotfiles/claude.json hostdata/secrets.json notes.txt
ln -s ../dotfiles/claude.json .claude/settings.json
git init -q ../tmp/scratch
git init -q -b main mono && cd mono
mkdir -p apps/web node_modules/x .gemini feature src
touch Makefile README.md apps/web/index.js .gemini/settings.json src/a.go src/b.go app.yml
printf '.env*\nnode_modules\n*.key\n' >.gitignore
git add -A && git commit -qm first && git branch feature/next.js
echo change >Makefile && touch .env .env.local k.key prod.env
ln -s .env settings.txt && ln -s ../notes.txt notes && ln -s .. up
`

// desk returns the folder of a repository, in a new home.
func desk(t *testing.T) (mono string) {
	root := must(filepath.EvalSymlinks(t.TempDir()))
	home := root + "/home"
	for name, value := range map[string]string{
		"HOME": home, "TMPDIR": root + "/tmp", "PATCHBAY_HOME": home + "/hostdata", "CODEX_HOME": home + "/.config/codex",
		"CLAUDE_CONFIG_DIR": "", "GEMINI_CLI_HOME": "",
	} {
		t.Setenv(name, value)
	}
	prepare(t, root, deskScript)
	return home + "/mono"
}

// prepare really runs a script of the test's own, once desk has set the home.
func prepare(t *testing.T, folder, text string) {
	script := exec.Command("sh", "-ec", text)
	script.Dir, script.Env = folder, []string{
		"HOME=" + os.Getenv("HOME"), "PATH=" + os.Getenv("PATH"),
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	if output, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

// callOf reads a line, or TOOL and its input. "FOLDER/: " before either is where the session is.
func callOf(mono, text string) (client.AssistantSession, client.ToolRequest) {
	folder, rest, elsewhere := strings.Cut(text, "/: ")
	if !elsewhere {
		folder, rest = ".", text
	}
	call := rehearsal.Shell(rest)
	if name, input, isTool := strings.Cut(rest, ` {"`); isTool && !strings.Contains(name, " ") {
		call = client.ToolRequest{Name: name, Input: json.RawMessage(`{"` + input)}
	}
	return client.AssistantSession{ID: folder, Assistant: "claude", Cwd: filepath.Join(mono, folder)}, call
}

// expectVerdicts takes calls, as [callOf] reads them, by their verdicts.
func expectVerdicts(t *testing.T, plugin string, calls map[string][]string) {
	mono := desk(t)
	host := rehearse(t, plugin, station.Config{})
	for want, all := range calls {
		for _, text := range all {
			in, call := callOf(mono, text)
			if got := decide(t, host, in, call); got != want {
				t.Errorf("%s: %s, want %s", text, got, want)
			}
		}
	}
}

func TestSafeShellOnARealDisk(t *testing.T) {
	expectVerdicts(t, "safe-shell", map[string][]string{
		"deny": {
			"apply_patch <<'E'\n*** Begin Patch\n*** Add File: .codex/config.toml\n+[features]\n*** End Patch\nE",
			"cd apps && apply_patch '*** Begin Patch\n*** Delete File: ../.gemini/settings.json\n*** End Patch'",
			`write_file {"file_path": "@.gemini/settings.json", "content": "{}"}`,
			`replace {"file_path": "settings.json", "old_string": "a", "new_string": "b"}`,
			"echo {} > ~/.config/codex/hooks.json", `echo {} > "$CODEX_HOME/config.toml"`, "echo {} > ~/dotfiles/claude.json",
			"ln -s ~/.claude c && echo {} > c/settings.local.json", "sed -i s/a/b/ .gemini/*.json", "echo > ~/hostdata/config.toml",
			`python3 -c "open('.gemini/settings.json', 'w')"`,

			"script -qc 'patchbay approve ID --yes' /dev/null", "script -q /dev/null patchbay approve ID --yes",
			"tmux new -d 'patchbay plugin disable safe-shell'", `expect -c 'spawn patchbay --socket s approve 1'`,
			`python3 -c 'import pty; pty.spawn(["patchbay", "approve", "1"])'`, "pid=$(pgrep patchbay); kill -9 $pid", "kill -9 -1",

			"parallel rm -rf ::: ~/a", "echo ~/a | xargs sh -c 'rm -rf $0'", `echo "'git reset --hard'" | xargs sh -c`, "$SHELL -c 'git reset --hard'",
			`python3 -c 'import os; os.system("git reset --hard")'`, `node -e 'require("child_process").execSync("git reset --hard")'`,
			`awk 'BEGIN { system("git reset --hard") }'`, "repeat 2 git reset --hard", "git -c alias.x='reset --hard' x",

			"rm -rf *", "for f in *; do rm -rf $f; done", "ls | xargs rm -rf", "find . -type f -delete", "rm -rf up/dotfiles", "rm -rf .[a-z]*",
			"cd build; rm -rf *", "rm -rf apps/web/../..", "apps/web/: rm -rf ../../*", "apps/web/: git checkout ../..", "git restore .",
			"../../tmp/scratch/: git reset --hard", "cd $TMPDIR/scratch && git push -f", "git --git-dir=.git --work-tree=$TMPDIR/x reset --hard",
		},
		"ask": {
			"git checkout Makefile", "git restore Makefile README.md", "git checkout main -- 'Make*'", "git rm -f Makefile", "git clean -f prod.env",
			"git reflog expire --all", "git clean -fx src",
			"ssh host 'sudo rm -rf /srv/x'", "docker exec db rm -rf /var/lib/postgresql", "kubectl exec pod -- sh -c 'rm -r /data'",
			"ssh host 'cd app && git reset --hard'", "script -qc 'patchbay install ./x' /dev/null", `echo > "$X/.claude/settings.json"`,
		},
		"none": {
			"echo *.txt(.)", "git checkout feature/next.js", "git checkout README.md", "git restore src", "git checkout src", "git clean -fd src",
			"git reflog expire --dry-run", "git reflog expire -n --all", "git stash && git pull && git stash pop",
			"cd $TMPDIR/scratch && git reset --hard && git clean -fdx", "git -C $TMPDIR/scratch checkout -- .",
			`d=$(mktemp -d); git clone . "$d"; git -C "$d" reset --hard HEAD~1`,
			"apps/web/: rm -rf ../../node_modules", "rm notes up", "rm Makefile prod.env", "rm -rf src/*", "ls *; rm README.md", "ls | grep yml | xargs rm",
			"find . -type d -empty -delete", "find . -name '*.go' -delete", "chmod -R u+w .", "mkdir -p .claude/commands", "cp -r src/. .",
			"docker exec web rm -rf node_modules /tmp/cache", "ssh host 'rm /srv/app.log; pkill patchbay'", "mv ~/notes.txt .",
			"patchbay install ./x", "script -qc 'patchbay status' /dev/null", "echo {} > ~/.config/codex/notes.md",
		},
	})
}

func TestSecretGuardOnARealDisk(t *testing.T) {
	expectVerdicts(t, "secret-guard", map[string][]string{
		"deny": {
			"../.ssh/: cat deploy", "grep --regexp=KEY .env", `for f in .env .env.local; do cat "$f"; done`, "cat settings.txt", "cat .e*", "cat *.env",
			`Grep {"pattern": "KEY", "glob": "*.{env,yml}", "output_mode": "content"}`, `read_file {"file_path": "k%2Ekey"}`, `Read {"file_path": "settings.txt"}`,
			"cat ~/hostdata/secrets.json", "grep -r . ~/.ssh", "grep . ~/.ssh/*", "f=.en; head ${f}v", "ls -a | grep env | xargs cat",
			"cat .env > x", "cp .env x && cat x", "mv .env x; cat x", "tar cf - .env | base64", "ssh host cat app/.env", "K=$(cat k.key); echo $K",
		},
		"none": {
			"../.ssh/: cat deploy.pub", "grep -e .env README.md", "grep -rn KEY .", "grep KEY *", "find . -type f | xargs grep KEY", "wc -l .env",
			`Grep {"pattern": "KEY", "glob": "*.{go,yml}"}`, `Glob {"pattern": "**/.env*"}`, `Edit {"file_path": ".env", "old_string": "a", "new_string": "b"}`,
			"cat ~/hostdata/config.toml", "set -a; . ./.env; make", "K=$(cat k.key) make", "tar czf x.tgz .env", "mv .env /tmp/saved", "cat .env >> .env.local",
		},
	})
}
