//go:build linux

package main

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/bench/hosts"
	"github.com/patchbay-host/patchbay/bench/must"
)

const insideSmallDisk = "inside-small-disk"

// fullDisk runs this program again, in namespaces where it may mount a tmpfs.
func fullDisk() {
	dir := must.Get(os.MkdirTemp("", "disk"))
	defer os.Remove(dir)
	cmd := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=16m tmpfs "$1" && shift && exec "$@"`,
		"sh", dir, must.Get(os.Executable()), "-patchbay", *binary, insideSmallDisk, dir)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		verdict(false, "the trial on a full disk: %v", err)
	}
}

func integrity(host *hosts.Host) (report string) {
	db := must.Get(sql.Open("sqlite", filepath.Join(host.Home, "patchbay.db")))
	defer db.Close()
	must.Do(db.QueryRow("PRAGMA integrity_check").Scan(&report))
	return report
}

// fillDisk has the disk fill up in the midst of work, at a different point each time.
func fillDisk(dir string) {
	const fillings = 8
	must.Do(os.Setenv("TMPDIR", dir))
	host := must.Get(hosts.New(*binary))
	defer host.Remove()
	source, ballast, device := filepath.Join(host.Home, "source"), filepath.Join(dir, "ballast"), filepath.Join(dir, "device")
	must.Do(os.CopyFS(source, script("late", "1", "", "export default {};")))

	acknowledged := ledger{}
	var reports []string
	var refusal, installErr, transferErr error
	refused := 0
	work := func() error {
		_, err := acknowledged.start(host, strings.Repeat("text ", 300))
		return err
	}
	for filling := range int64(fillings) {
		must.Do(host.Start("--mtp-sim", device))
		_ = os.WriteFile(ballast, make([]byte, 32<<20), 0o600) // it stops when the disk is full
		must.Do(os.Truncate(ballast, must.Get(os.Stat(ballast)).Size()-filling*300_000))
		for range 200 {
			if err := work(); err != nil {
				refusal = err
				refused++
			}
		}
		installErr = host.InstallFrom(source)
		transferErr = host.Transfer(object{"source": filepath.Join(source, "plugin.js"), "destination": "/plugin.js"})
		if filling%2 == 0 { // the others end with the disk still full
			must.Do(errors.Join(os.Remove(ballast), work(), host.InstallFrom(source)))
		}
		host.Kill()
		must.Do(os.RemoveAll(ballast))
		reports = append(reports, integrity(host))
	}
	saysWhy := func(err error) bool { return regexp.MustCompile("full|no space|0 B free").MatchString(fmt.Sprint(err)) }
	verdict(saysWhy(refusal) && saysWhy(installErr) && saysWhy(transferErr),
		"a full disk refused %d jobs (%v), an install (%v) and a transfer (%v)", refused, refusal, installErr, transferErr)
	must.Do(host.Start())
	lost, report := acknowledged.lost(host), strings.Join(slices.Compact(reports), ", ")
	verdict(report == "ok" && lost == 0, "after each of %d fillings and a kill, the database is %s; %d of %d acknowledged jobs are lost", fillings, report, lost, len(acknowledged))
}
