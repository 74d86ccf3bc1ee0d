package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A lab runs shell scripts in a scratch folder. There "in" is the input's tree,
// and "out" is emptied before every command.
type lab struct {
	rounds  int
	cache   string // kept between runs
	dir     string
	env     []string
	machine string // what the figures were measured on
}

// debianPackages names the package of each program that the commands use.
var debianPackages = map[string]string{
	"/usr/bin/time": "time", "/usr/sbin/nginx": "nginx-light", "7zz": "7zip", "bgzip": "tabix", "igzip": "isal",
	"bsdiff": "bsdiff", "python3": "python3", "zstd": "zstd", "unzip": "unzip", "zip": "zip", "zsync": "zsync",
}

func newLab(ctx context.Context, rounds int) (*lab, error) {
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
	address, addressErr := freeAddress()
	far, farErr := (&slowLink{server: address, bytesPerSecond: 50e6 / 8}).open()
	wide, wideErr := (&slowLink{server: address}).open()
	if err := errors.Join(selfErr, cacheErr, addressErr, farErr, wideErr); err != nil {
		return nil, err
	}
	cache = filepath.Join(cache, "rules_pak", "bench")
	if err := os.MkdirAll(cache, 0o777); err != nil {
		return nil, err
	}
	l := &lab{rounds: rounds, cache: cache, dir: cache}
	l.env = append(os.Environ(), "LC_ALL=C.UTF-8", "BENCH="+self, "CACHE="+cache, "ADDRESS="+address, "FAR="+far, "FAR_AND_WIDE="+wide,
		"CHECKOUT="+strings.TrimSpace(string(checkout)), "PATH="+filepath.Join(cache, "bin")+":"+os.Getenv("PATH"))
	l.machine, err = l.sh(ctx, `
		CGO_ENABLED=0 go build -C "$CHECKOUT" -o "$CACHE/bin/packer" ./tools/packer
		cpu() { sed -n "/^$1\s*: /{s//$2 /p;q}" /proc/cpuinfo; }
		echo "Measured on $(nproc) cores of $(lscpu | sed -n 's/^Model name: *//p') ($(cpu 'cpu family' family), $(cpu model model), $(grep -qw avx512_vnni /proc/cpuinfo || echo 'no ')AVX-512 VNNI) and $(df --output=fstype . | tail -1), with"
		version() { "$@" 2>&1 | grep -Eo '[0-9]+(\.[0-9]+)+' | sed -n 1p; }
		echo "Go $(version go version), Bazel $(<"$CHECKOUT/.bazelversion"), bgzip $(version bgzip --version), igzip $(version igzip --version), zstd $(version zstd -V), zsync $(version zsync -V)."`)
	return l, err
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// sh runs a script, which finds args in $1 and on, and returns its output.
func (l lab) sh(ctx context.Context, script string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "bash", append([]string{"-e", "-o", "pipefail", "-c", script, "bench"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = l.dir, l.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, &stderr)
	}
	return string(out), nil
}

// try runs a job on one input, in a scratch folder of its own.
func (l lab) try(ctx context.Context, j job, input string) (t trial, err error) {
	t.input = input
	if l.dir, err = os.MkdirTemp(l.cache, "run-"); err != nil {
		return t, err
	}
	l.env = append(slices.Clip(l.env), "INPUT="+input)
	defer func() {
		// This stops servers, and must do so after Ctrl-C too.
		_, stopErr := l.sh(context.WithoutCancel(ctx), j.tearDown)
		err = errors.Join(err, stopErr, os.RemoveAll(l.dir))
	}()
	if err := l.link(ctx, input); err != nil {
		return t, err
	}
	if _, err := l.sh(ctx, j.setUp); err != nil {
		return t, fmt.Errorf("setting up: %w", err)
	}
	t.usages, err = l.measureInTurn(ctx, j.rows, cmp.Or(j.patience, defaultPatience))
	return t, err
}

// measureInTurn has the commands take turns, so that a busy moment hits all
// alike. One whose time counts gets more rounds until it has used up the patience.
func (l lab) measureInTurn(ctx context.Context, rows []row, patience time.Duration) (map[command]usage, error) {
	var commands []command
	isTimed := map[command]bool{}
	for _, r := range rows {
		for _, c := range r.commands() {
			if !slices.Contains(commands, c) {
				commands = append(commands, c)
			}
			isTimed[c] = isTimed[c] || r.of == seconds || r.of == sentBytes
		}
	}
	var failures []error
	rounds, spent, medians := map[command][]usage{}, map[command]time.Duration{}, map[command]usage{}
	for len(commands) > 0 {
		var again []command
		for _, c := range commands {
			start := time.Now()
			u, err := l.measure(ctx, c)
			rounds[c], spent[c] = append(rounds[c], u), spent[c]+time.Since(start)
			if err == nil && len(rounds[c]) == 1 {
				if _, err = l.sh(ctx, "{ "+cmp.Or(c.check, ":")+"\n} >&2"); err != nil {
					err = fmt.Errorf("checking the result: %w", err)
				}
			}
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", c.script, err))
				continue
			}
			if isTimed[c] && len(rounds[c]) < l.rounds && spent[c] < patience {
				again = append(again, c)
			} else {
				medians[c] = median(rounds[c])
			}
		}
		commands = again
	}
	return medians, errors.Join(failures...)
}

// meter prints the start, the end and the other quantities of the script $2, which it
// runs after $1. Without the sync, that would pay for writing back what the last
// one left. GNU time is asked for the memory, as Linux would add a Go parent's.
const meter = `
rm -rf out; mkdir out; (eval "$1") >&2; : >access.log; sync -f out
/usr/bin/time -f %M -o peak bash -e -o pipefail -c 'start=$EPOCHREALTIME; eval "$1" >printed; echo $start $EPOCHREALTIME' bench "$2"
echo $(($(<peak) * 1024))
find out -type f -printf '%s\n' | awk '{ size += $1 } END { printf "%.0f\n", size }'
awk '{ sent += $1 } END { printf "%.0f %d\n", sent, NR }' access.log
head -c 100 printed`

func (l lab) measure(ctx context.Context, c command) (u usage, err error) {
	out, err := l.sh(ctx, meter, c.before, c.script)
	if err != nil {
		return u, err
	}
	var start, end float64
	fields := strings.NewReader(out)
	_, err = fmt.Fscan(fields, &start, &end, &u[peakBytes], &u[outputSize], &u[sentBytes], &u[requests])
	if u[seconds] = end - start; c.timesItself && err == nil {
		_, err = fmt.Fscan(fields, &u[seconds])
	}
	return u, err
}
