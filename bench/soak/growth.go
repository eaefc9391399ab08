//go:build linux

package main

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/bench/hosts"
	"github.com/patchbay-host/patchbay/bench/measure"
	"github.com/patchbay-host/patchbay/bench/must"
	"github.com/patchbay-host/patchbay/board/sim"
)

// noise is how much more than its share a cost may seem to grow.
const noise = 1.5

// seed runs SQL on a stopped host's database, to stand for years of use.
func seed(host *hosts.Host, statements string, args ...any) {
	db := must.Get(sql.Open("sqlite", filepath.Join(host.Home, "patchbay.db")))
	defer db.Close()
	must.Get(db.Exec(statements, args...))
}

const (
	numbers   = "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < ?1) "
	sessionID = "printf('00000000-0000-4000-8000-%012d', i)"
	now       = "strftime('%Y-%m-%dT%H:%M:%fZ')"
)

// usedHost has paired boards, and as many sessions as jobs. Half the jobs are in the first.
func usedHost(jobs, boards int) *hosts.Host {
	host := must.Get(hosts.New(*binary))
	must.Do(host.Start())
	must.Do(host.Stop())
	seed(host, numbers+"INSERT INTO sessions SELECT "+sessionID+", 'echo', 'default', 'Title', 'native', '', "+now+", "+now+" FROM n", jobs)
	seed(host, numbers+`INSERT INTO jobs (id, session, source, creator, depth, status, attempts, created_at, updated_at, progress, progress_at, error, instruction, preview, truncated)
		SELECT 'job-' || i, `+sessionID+", 'desktop', 'owner::', 1, 'completed', 1, "+now+", "+now+", '', '', '', ?2, ?2, 0 FROM n", jobs, strings.Repeat("Some text. ", 20))
	seed(host, "UPDATE jobs SET session = (SELECT min(session) FROM jobs) WHERE seq % 2 = 0")
	seed(host, numbers+"INSERT INTO boards (id, name, token, paired_at, catalog) SELECT printf('%012x', i), 'Board', printf('%064x', i), "+now+", '' FROM n", boards)
	must.Do(host.Start())
	return host
}

// boundedBytes is far more than a board is sent, and far less than all of a list.
const boundedBytes = 64 << 10

// get makes one request as a paired board, on a connection of its own.
func get(address string, board int, path string) error {
	request := must.Get(http.NewRequest(http.MethodGet, "http://"+address+"/device/"+path, nil))
	request.Header.Set("Authorization", fmt.Sprintf("Bearer %064x", board))
	request.Close = true
	response, err := (&http.Client{Timeout: 5 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK || len(body) > boundedBytes {
		return fmt.Errorf("%s: %s, %d bytes: %.200s %w", path, response.Status, len(body), body, err)
	}
	return nil
}

const (
	sessionsPath = "sessions?provider=echo"
	tasksPath    = "tasks?provider=echo&sessionId=00000000-0000-4000-8000-000000000001"
)

func growJobs() {
	costs := func(jobs int) (list, tasks time.Duration) {
		host := usedHost(jobs, 1)
		defer host.Remove()
		address := must.Get(host.Status()).BoardAddress
		polls := make([]time.Duration, 100)
		for i := range polls {
			id := must.Get(ledger{}.start(host, "A change, or the host would answer from memory."))
			must.Do(host.Ask("jobs.wait", object{"id": id}, nil))
			polls[i] = measure.Typical(1, func() { must.Do(errors.Join(get(address, 1, sessionsPath), get(address, 1, tasksPath))) })
		}
		return measure.Typical(100, func() { must.Do(host.Ask("jobs.list", nil, nil)) }), measure.Percentile(polls, 50)
	}
	fewList, fewTasks := costs(10_000)
	manyList, manyTasks := costs(100_000)
	verdict(manyList <= 2*fewList, "jobs.list takes %s with 10,000 jobs, and %s with 100,000", measure.Short(fewList), measure.Short(manyList))
	verdict(manyTasks <= 2*fewTasks, "a board's sessions and tasks take %s with 10,000 jobs, and %s with 100,000", measure.Short(fewTasks), measure.Short(manyTasks))
}

// growBoards makes the requests of the firmware's cycle itself. A simulated
// board would verify its pairing first, which one address may do only so often.
func growBoards() {
	const cycles = 10
	cost := func(boards int) (cpu, p99 time.Duration) {
		host := usedHost(1000, boards)
		defer host.Remove()
		address, before := must.Get(host.Status()).BoardAddress, must.Get(host.CPU())
		times, failures := make([][]time.Duration, boards), make([]error, boards)
		var polling sync.WaitGroup
		for board := range boards {
			polling.Go(func() {
				time.Sleep(sim.FirmwareInterval * time.Duration(board) / time.Duration(boards))
				for cycle := range cycles {
					paths := []string{"commands", sessionsPath, tasksPath}
					if cycle%5 == 0 {
						paths = append(paths, "heartbeat", "config")
					}
					for _, path := range paths {
						began := time.Now()
						failures[board] = cmp.Or(failures[board], get(address, board+1, path))
						times[board] = append(times[board], time.Since(began))
					}
					time.Sleep(sim.FirmwareInterval)
				}
			})
		}
		polling.Wait()
		must.Do(cmp.Or(failures...))
		return must.Get(host.CPU()) - before, measure.Percentile(slices.Concat(times...), 99).Round(time.Microsecond)
	}
	fewCPU, fewP99 := cost(100)
	manyCPU, manyP99 := cost(1000)
	verdict(float64(manyCPU) <= 10*noise*float64(fewCPU), "%d cycles of 100 boards take %s of CPU (p99 %s a request), and of 1,000 %s (p99 %s)", cycles, fewCPU, fewP99, manyCPU, manyP99)
}
