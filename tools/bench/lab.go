package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A lab runs shell commands, each in the scratch folder of one input. There "in"
// is the input's tree, and "out" is emptied before every timed command.
type lab struct {
	*options
	ctx     context.Context
	cache   string // kept between runs
	scratch string
	env     []string
	machine string // what the figures were measured on
}

// debianPackages names the package of each program that the commands use.
var debianPackages = map[string]string{
	"/usr/bin/time": "time", "7zz": "7zip", "bgzip": "tabix", "pigz": "pigz",
	"python3": "python3", "unzip": "unzip", "zip": "zip",
}

func newLab(ctx context.Context, o *options) (*lab, error) {
	var missing []string
	for program, name := range debianPackages {
		if _, err := exec.LookPath(program); err != nil {
			missing = append(missing, name)
		}
	}
	if slices.Sort(missing); len(missing) > 0 {
		return nil, fmt.Errorf("some programs are missing; run: apt-get install %s", strings.Join(missing, " "))
	}
	checkout, err := exec.CommandContext(ctx, "go", "list", "-f", "{{.Module.Dir}}", "github.com/rules-pak/rules_pak/tools/packer").Output()
	if err != nil {
		return nil, fmt.Errorf("run this from a checkout of rules_pak: %w", err)
	}
	self, selfErr := os.Executable()
	cache, cacheErr := os.UserCacheDir()
	if err := errors.Join(selfErr, cacheErr); err != nil {
		return nil, err
	}
	l := &lab{options: o, ctx: ctx, cache: filepath.Join(cache, "rules_pak", "bench")}
	if err := os.MkdirAll(l.cache, 0o777); err != nil {
		return nil, err
	}
	if l.scratch, err = os.MkdirTemp(l.cache, "run-"); err != nil {
		return nil, err
	}
	l.env = append(os.Environ(), "LC_ALL=C.UTF-8", "BENCH="+self, "CACHE="+l.cache,
		"CHECKOUT="+strings.TrimSpace(string(checkout)), "PATH="+l.scratch+":"+os.Getenv("PATH"))
	l.machine, err = l.sh("", `
		CGO_ENABLED=0 go build -C "$CHECKOUT" -o "$PWD/packer" ./tools/packer
		echo "$(nproc) cores of$(grep -m1 'model name' /proc/cpuinfo | cut -d: -f2), $(df --output=fstype . | tail -1),"
		echo "$(go env GOVERSION), $(bgzip --version | sed -n 1p), $(pigz --version)."`)
	if err != nil {
		return nil, errors.Join(err, l.close())
	}
	return l, nil
}

func (l *lab) close() error { return os.RemoveAll(l.scratch) }

// sh runs a script in an input's scratch folder, and returns its output.
func (l *lab) sh(input, script string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(l.ctx, "bash", "-e", "-o", "pipefail", "-c", script)
	cmd.Dir, cmd.Env, cmd.Stderr = filepath.Join(l.scratch, input), l.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("in %q, %s: %w\n%s", input, script, err, &stderr)
	}
	return string(out), nil
}

// scan runs a script with "out" emptied, and parses its output into values.
func (l *lab) scan(input, script string, values ...any) error {
	out, err := l.sh(input, emptyOut+script)
	if err == nil {
		_, err = fmt.Sscan(out, values...)
	}
	return err
}

// Without the sync, a command would pay for writing back what the last one left.
const emptyOut = "rm -rf out; mkdir out; sync -f out; "

// A command is timed as a whole process, unless it is a probe and times itself.
type command struct {
	before string // not timed
	script string
	probe  bool
}

func (l *lab) timeOnce(input string, c command) (time.Duration, error) {
	if _, err := l.sh(input, emptyOut+c.before); err != nil {
		return 0, err
	}
	start := time.Now()
	out, err := l.sh(input, c.script)
	if err == nil && c.probe {
		return time.ParseDuration(out)
	}
	return time.Since(start), err
}

// timeInTurn returns each command's median time. They take turns, so that a
// busy moment hits all alike, and quick ones get more rounds.
func (l *lab) timeInTurn(input string, commands ...command) ([]time.Duration, error) {
	const maxRounds, patience = 15, 8 * time.Second
	times := make([][]time.Duration, len(commands))
	for round, start := 0, time.Now(); round < l.rounds || round < maxRounds && time.Since(start) < patience; round++ {
		for i, c := range commands {
			took, err := l.timeOnce(input, c)
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], took)
		}
	}
	medians := make([]time.Duration, len(commands))
	for i := range times {
		medians[i] = median(times[i])
	}
	return medians, nil
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}
