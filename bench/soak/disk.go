//go:build linux

package main

import (
	"cmp"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/patchbay-host/patchbay/bench/hosts"
)

const insideSmallDisk = "inside-small-disk"

// fullDisk runs this program again, in namespaces where it may mount a tmpfs.
func fullDisk() {
	dir := must(os.MkdirTemp("", "disk"))
	defer os.Remove(dir)
	cmd := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=16m tmpfs "$1" && shift && exec "$@"`,
		"sh", dir, must(os.Executable()), "-patchbay", *binary, insideSmallDisk, dir)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		verdict(false, "the trial on a full disk: %v", err)
	}
}

type job struct{ ID, Status, Result string }

// startJob returns the job's id once the host has acknowledged its creation.
func startJob(host *hosts.Host, instruction string) (id string, err error) {
	var made struct{ Job job }
	if err := host.Ask("jobs.create", object{"instruction": instruction}, &made); err != nil {
		return "", err
	}
	return made.Job.ID, host.Ask("jobs.confirm", object{"id": made.Job.ID}, nil)
}

func lostJobs(host *hosts.Host, ids []string) (lost int) {
	for _, id := range ids {
		if host.Ask("jobs.get", object{"id": id}, nil) != nil {
			lost++
		}
	}
	return lost
}

func integrity(host *hosts.Host) (report string) {
	db := must(sql.Open("sqlite", filepath.Join(host.Home, "patchbay.db")))
	defer db.Close()
	check(db.QueryRow("PRAGMA integrity_check").Scan(&report))
	return report
}

func fillDisk(dir string) {
	check(os.Setenv("TMPDIR", dir))
	host := must(hosts.New(*binary))
	defer host.Remove()
	check(host.Start())
	source, ballast := filepath.Join(host.Home, "source"), filepath.Join(dir, "ballast")
	check(os.CopyFS(source, script("late", "1", "", "export default {};")))
	_ = os.WriteFile(ballast, make([]byte, 32<<20), 0o600) // it stops when the disk is full

	var acknowledged []string
	var refusal error
	for range 200 {
		id, err := startJob(host, strings.Repeat("text ", 300))
		if refusal = cmp.Or(refusal, err); id != "" {
			acknowledged = append(acknowledged, id)
		}
	}
	installErr := host.InstallFrom(source)
	verdict(strings.Contains(fmt.Sprint(refusal), "full") && installErr != nil, "a full disk refuses jobs (%v) and installs (%v)", refusal, installErr)

	check(os.Remove(ballast))
	acknowledged = append(acknowledged, must(startJob(host, "there is room again")))
	check(host.InstallFrom(source))
	host.Kill()
	report := integrity(host)
	check(host.Start())
	lost := lostJobs(host, acknowledged)
	verdict(report == "ok" && lost == 0, "with room again it works on; the database is %s, and %d of %d acknowledged jobs are lost", report, lost, len(acknowledged))
}
