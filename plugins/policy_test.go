package plugins_test

import "testing"

func TestAnAssistantCannotChangeThePolicy(t *testing.T) {
	mono := desk(t)
	expectRules(t, "safe-shell", mono, map[string][]string{
		"policy-new":    {"mkdir .patchbay && echo '[commands]' > .patchbay/policy.toml"},
		"policy-change": {"patchbay policy init", "patchbay policy add ./guard"},
		"policy-trust":  {"patchbay policy trust --yes", "patchbay policy trust --off", "patchbay setup --yes --policy ."},
		"":              {"patchbay policy check", "mkdir .patchbay", "mkdir -p testdata/.patchbay; echo > testdata/.patchbay/policy.toml"},
	})
	prepare(t, mono, "mkdir -p shop/web")
	expectRules(t, "safe-shell", mono+"/shop/web", map[string][]string{"": {"git init"}})
	prepare(t, mono, `mkdir .patchbay team && touch team/rules.toml && ln -s ../team/rules.toml .patchbay/policy.toml && ln -s .patchbay door
		git add .patchbay team door && git commit -qm policy`)
	expectRules(t, "safe-shell", mono, map[string][]string{
		"policy-change": {
			"echo >> .patchbay/policy.toml", "sed -i s/deny/ask/ team/rules.toml", "rm .patchbay/policy.toml", "rm -r .patchbay", "mv .patchbay old",
			"cp Makefile door/policy.toml", "ln -sf /dev/null .patchbay/policy.toml", "git rm .patchbay/policy.toml", "rm -r team",
			"git checkout HEAD~ -- .patchbay/policy.toml", "echo > .git/patchbay-trust",
			`Write {"file_path": ".patchbay/policy.toml", "content": ""}`,
		},
		"policy-unknown-path": {`echo > "$X/.patchbay/policy.toml"`},
		"":                    {"cat .patchbay/policy.toml", "git add .patchbay; git commit -m policy", "git checkout -b topic; git pull; git switch main", "touch .patchbay/README.md"},
	})
	expectRules(t, "safe-shell", mono+"/shop/web", map[string][]string{
		"policy-nested": {"git init", "git init ..", "mkdir .git", "git clone ../../team ."},
		"":              {"git init demo", "git init ../api", "git commit -am web", "touch .gitignore"},
	})
}
