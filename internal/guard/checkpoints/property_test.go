package checkpoints

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/patchbay-host/patchbay/internal/base/clock"
)

const doomed = "do-until-killed"

func TestMain(m *testing.M) {
	if len(os.Args) == 6 && os.Args[1] == doomed {
		points, _ := strconv.Atoi(os.Args[5])
		if err := doUntilKilled(os.Args[2], os.Args[3], os.Args[4], int64(points)); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

func doUntilKilled(home, root, job string, points int64) error {
	s, ctx := New(optionsIn(home, clock.NewVirtual(epoch))), context.Background()
	var passed atomic.Int64
	s.reached = func() {
		if passed.Add(1) > points {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	}
	switch job {
	case "before":
		_, err := s.Before(ctx, root, Call{Session: "killed", Opaque: true})
		return errors.Join(err, s.EndTurn(ctx, root, "killed"))
	case "settle":
		_, err := s.List(ctx, root)
		return err
	case "clean":
		return s.Clean(ctx)
	}
	plan, err := s.Plan(ctx, root, Request{})
	if err == nil {
		_, err = s.Undo(ctx, plan)
	}
	return err
}

// gambler changes a workspace at random.
type gambler struct {
	*rig
	*rand.Rand
	kills map[string]int
}

// kill has another process do a job, and die at one of its first points.
func (g gambler) kill(job string, points int) {
	g.restart()
	printed, err := exec.Command(os.Args[0], doomed, g.home, g.root, job, fmt.Sprint(g.IntN(points))).CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && !exit.Exited() {
		g.kills[job]++
	} else if err != nil {
		g.Fatalf("%s: %v: %s", job, err, printed)
	}
}

func (g gambler) path() string {
	names := []string{"a", "b c", "файл", "日本語", "-x\n", ".env"}
	if runtime.GOOS == "linux" {
		names = append(names, "caf\xe9")
	}
	path := names[g.IntN(len(names))]
	for g.IntN(2) == 0 {
		path = filepath.Join(path, names[g.IntN(len(names))])
	}
	return path
}

func (g gambler) bytes(n int) []byte {
	content := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(g.Uint32()), byte(g.Uint32())}).Read(content)
	return content
}

// change does something at or below top.
func (g gambler) change(top string) {
	path := filepath.Join(top, g.path())
	if existing := slices.Sorted(maps.Keys(g.picture())); top == "." && len(existing) > 1 && g.IntN(2) == 0 {
		path = existing[1+g.IntN(len(existing)-1)][1:]
	}
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(g.at(dir)); err == nil && !info.IsDir() {
			g.remove(dir) // a file becomes a folder
		}
	}
	g.check(os.MkdirAll(filepath.Dir(g.at(path)), 0o755))
	info, err := os.Lstat(g.at(path))
	switch choice := g.IntN(8); {
	case choice < 2 && err == nil && info.Mode().IsRegular(): // nothing but its bytes tells
		g.check(os.WriteFile(g.at(path), g.bytes(int(info.Size())), 0))
		g.check(os.Chtimes(g.at(path), info.ModTime(), info.ModTime()))
	case choice == 2 && err == nil && info.Mode()&fs.ModeSymlink == 0:
		g.check(os.Chmod(g.at(path), 0o700|fs.FileMode(g.IntN(0o100))))
	case choice == 3:
		g.remove(path)
	case choice == 4:
		g.remove(path)
		g.check(os.Symlink("nowhere/"+g.path(), g.at(path)))
	case choice == 5:
		g.remove(path)
		g.check(os.Mkdir(g.at(path), 0o750))
	default:
		g.remove(path)
		g.write(path, string(g.bytes([]int{0, 1, 20, 20, 300, 5000}[g.IntN(6)])))
	}
}

func TestRandomChangesAndKillsGiveBackTheEarlierTree(t *testing.T) {
	kills := map[string]int{}
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { gambler{newRig(t), rand.New(rand.NewPCG(seed, 29)), kills}.play() })
	}
	if len(kills) != 4 {
		t.Errorf("not every job was killed: %v", kills)
	}
}

func (g gambler) play() {
	for range 20 {
		g.change(".")
	}
	pictures := []map[string]string{g.picture()}
	changeAndNote := func(top string) {
		for range 1 + g.IntN(6) {
			g.change(top)
		}
		if now := g.picture(); !maps.Equal(now, pictures[len(pictures)-1]) {
			pictures = append(pictures, now)
		}
	}
	g.kill("before", 8)
	for range 6 {
		switch g.IntN(4) {
		case 0: // two sessions at once
			_, endOne := g.begin("one", "a")
			_, endOther := g.begin("other", "файл")
			changeAndNote("a")
			endOne()
			changeAndNote("файл")
			endOther()
		case 1: // the host dies, and the call's end is never reported
			g.begin("one")
			changeAndNote(".")
			g.kill("settle", 3)
			g.check(g.EndTurn(g.Context(), g.root, "one"))
		default:
			g.call(func() { changeAndNote(".") })
		}
	}
	listed := g.list()
	g.kill("clean", 1)
	g.equal(g.list(), listed)
	g.check(g.Clean(g.Context()))

	for _, want := range slices.Backward(pictures[:len(pictures)-1]) {
		if g.IntN(2) == 0 {
			g.kill("undo", 16)
			g.list() // which clears away what the kill left
		}
		if !maps.Equal(g.picture(), want) {
			g.equal(g.undo(Request{}).Left, []Left(nil))
		}
		g.equal(g.picture(), want)
	}
	firstUndo := g.list()[len(g.list())-len(listed)-1]
	g.undo(Request{Since: firstUndo.ID})
	g.equal(g.picture(), pictures[len(pictures)-1])
	g.undo(Request{Since: listed[len(listed)-1].ID})
	g.equal(g.picture(), pictures[0])
}
