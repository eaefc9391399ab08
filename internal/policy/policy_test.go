package policy_test

import (
	"strings"
	"testing"
)

const (
	mistakeAlert = "A policy has a mistake"
	trustAlert   = "A policy waits for your trust"
)

func TestRulesFollowTheFile(t *testing.T) {
	r := newRig(t, map[string]int64{"policyWorkspaces": 3})
	r.repository("shop", noDeploy)
	r.sh("mkdir shop/web other; cd shop; git worktree add -q ../topic")
	for _, folder := range []string{"shop/web", "topic", "shop"} {
		r.expect(folder, "make deploy", "deny policy no deploys")
	}
	r.expect("other", "make deploy", "none")

	r.save("shop", strings.Replace(noDeploy, "no deploys", "NO DEPLOYS", 1))
	r.expect("shop", "make deploy", "deny policy NO DEPLOYS")
	r.save("shop", "[[rules]]")
	r.expect("shop", "make deploy", "deny policy NO DEPLOYS")
	r.expectNoted(&r.alerts, mistakeAlert)
	r.restart()
	r.expect("shop", "make deploy", "deny policy NO DEPLOYS")
	r.expectNoted(&r.alerts)

	r.sh("rm -r shop/.patchbay")
	r.expect("shop", "make deploy", "none")
	r.save("shop", "[[rules]]")
	if v := r.verdict("shop", "make deploy"); v.Decision != "none" || !strings.Contains(v.Warning, "none of a policy's rules count") {
		t.Errorf("a policy that was never good gave %+v", v)
	}
	r.expectNoted(&r.alerts, mistakeAlert)
	r.save("shop", noDeploy+"[[plugin]]\nsource = '../other'")
	r.expect("shop", "make deploy", "deny policy")

	r.sh("mkdir a b c d")
	for _, folder := range []string{"a", "b", "c", "d"} {
		r.save(folder, strings.Replace(noDeploy, "no deploys", strings.Repeat("long ", 20000), 1))
		if v := r.verdict(folder, "make deploy"); v.Decision != "deny" || len(v.Reason) > r.Registry.Limits.ReasonBytes+10 {
			t.Errorf("%s, with a reason of %d bytes", v.Decision, len(v.Reason))
		}
	}
	if kept, _ := r.Policies.Status(); len(kept) != 3 {
		t.Errorf("it keeps %v", kept)
	}
}

func TestRulesHoldInTheRepositoriesWithin(t *testing.T) {
	const keepsSchema = "[[rule]]\nid = 'schema'\neffect = 'write'\npaths = ['web/schema.sql']\ndecision = 'deny'\nreason = 'outer'\n"
	r := newRig(t, nil)
	r.repository("shop", noDeploy+keepsSchema+npmTest)
	must(r.trust("shop"))
	r.sh("mkdir shop/web; cd shop/web; git init -q")
	r.expect("shop/web", "make deploy", "deny policy no deploys")
	r.expect("shop/web", "touch schema.sql", "deny policy outer")
	r.expect("shop/web", "touch web/schema.sql", "none")
	if commands := r.Policies.Commands(r.path("shop/web")); commands != nil {
		t.Errorf("a repository within may run %v", commands)
	}

	r.save("shop/web", strings.NewReplacer("web/", "", "deny", "ask", "outer", "inner").Replace(keepsSchema))
	r.expect("shop/web", "touch schema.sql", "deny policy outer")
	r.ask("exceptions.add", map[string]string{"plugin": "policy", "rule": "deploy", "workspaceOf": r.path("shop/web")})
	r.expect("shop/web", "make deploy", "none")

	r.sh("cd shop; git worktree add -q .trees/topic; rm -r .trees/topic/.patchbay")
	r.expect("shop/.trees/topic", "make deploy", "none")
}

func TestANewCloneAtATrustedPathWaitsAndSaysSo(t *testing.T) {
	for _, brought := range []string{"true", "touch patchbay-trust", "mkdir -p patchbay-trust/a", "ln -s ../../outside patchbay-trust"} {
		r := newRig(t, nil)
		r.repository("origin", npmTest)
		r.sh("git clone -q origin shop; cd shop/.git; " + brought)
		r.expect("shop", "ls", "none")
		r.expectNoted(&r.alerts, trustAlert)
		must(r.trust("shop"))

		r.sh("test ! -e outside; rm -rf shop; git clone -q origin shop")
		if commands := r.Policies.Commands(r.path("shop")); commands != nil {
			t.Errorf("after %s, a new clone may run %v", brought, commands)
		}
		r.expect("shop", "ls", "none")
		r.expectNoted(&r.alerts, trustAlert)
	}
}

func TestTrustIsForOneContentInOneClone(t *testing.T) {
	r := newRig(t, nil)
	runs := func(folder, want string) {
		t.Helper()
		if got := strings.Join(r.Policies.Commands(r.path(folder))["test"].Run, " "); got != want {
			t.Errorf("%s runs %q, want %q", folder, got, want)
		}
	}
	r.repository("shop", noDeploy+npmTest)
	r.sh(`git clone -q shop clone; cd shop; git worktree add -q ../topic; cd ..
		cp -r topic claims; mkdir linked; cp -r shop/.patchbay linked; ln -s ../shop/.git linked/.git
		cp -r topic forged; mkdir -p forged/g/worktrees/w; echo 'gitdir: g/worktrees/w' >forged/.git
		echo "$PWD/forged/.git" >forged/g/worktrees/w/gitdir; echo "$PWD/shop/.git" >forged/g/worktrees/w/commondir`)
	if !strings.Contains(r.verdict("shop", "ls").Warning, "patchbay policy trust") || r.verdict("topic", "ls").Warning != "" {
		t.Error("the person is not told exactly once")
	}
	r.expectNoted(&r.alerts, trustAlert)
	runs("shop", "")

	if shown := must(r.trust("topic")); !strings.Contains(shown, "npm test") {
		t.Errorf("the owner saw %s", shown)
	}
	r.sh("cp -r shop copy")
	for folder, want := range map[string]string{"shop": "npm test", "topic": "npm test", "clone": "", "copy": "", "claims": "", "linked": "", "forged": ""} {
		runs(folder, want)
	}

	r.save("shop", npmTest)
	if r.verdict("shop", "make deploy").Warning != "" || must(r.trust("shop")) != "" {
		t.Error("a change to the rules needs trust")
	}
	r.save("shop", strings.Replace(npmTest, "npm", "pnpm", 1))
	r.restart()
	r.expect("shop", "ls", "none")
	r.expectNoted(&r.alerts, trustAlert)
	runs("shop", "npm test")
	must(r.trust("shop"))
	runs("topic", "pnpm test")
	r.sh("rm -r shop/.patchbay")
	runs("shop", "pnpm test")

	r.sh("rm -rf shop; git clone -q clone shop")
	runs("shop", "")
	must(r.trust("shop"))
	runs("shop", "npm test")
	r.ask("policy.distrust", map[string]string{"folder": r.path("shop")})
	r.restart()
	runs("shop", "")
	r.expect("shop", "make deploy", "deny policy")
}

func TestAnExceptionHoldsInOneRepository(t *testing.T) {
	r := newRig(t, nil)
	r.repository("shop", noDeploy)
	r.repository("blog", noDeploy)
	r.ask("exceptions.add", map[string]string{"plugin": "policy", "rule": "deploy", "workspaceOf": r.path("shop")})
	r.expect("shop", "make deploy", "none")
	r.expect("blog", "make deploy", "deny policy")
}
