//go:build linux

package main

import "github.com/patchbay-host/patchbay/bench/hosts"

type job struct{ ID, Status, Result string }

// ledger has each job whose creation the host acknowledged, and its end if that was seen.
type ledger map[string]job

func (l ledger) start(host *hosts.Host, instruction string) (id string, err error) {
	var made struct{ Job job }
	if err := host.Ask("jobs.create", object{"instruction": instruction}, &made); err != nil {
		return "", err
	}
	l[made.Job.ID] = job{}
	return made.Job.ID, host.Ask("jobs.confirm", object{"id": made.Job.ID}, nil)
}

// lost counts the jobs that are gone, or have not kept the end that was seen.
func (l ledger) lost(host *hosts.Host) (lost int) {
	for id, ended := range l {
		var now job
		if host.Ask("jobs.get", object{"id": id}, &now) != nil || ended != (job{}) && now != ended {
			lost++
		}
	}
	return lost
}
