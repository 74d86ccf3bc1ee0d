package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/cpu"
)

var jobs = slices.Concat(packingJobs, readingJobs, growthJobs, updateJobs, bazelJobs)

const megabyte, mebibyte = 1e6, 1 << 20

func packer(args string) command { return command{script: "packer -j2 " + args} }

// create packs litter too, as the peers do.
func create(name, dir string, flags ...string) command {
	return packer(fmt.Sprint("create ", name, " ", dir, " --force-names --all ", strings.Join(flags, " "))).checkedBy(holds(name, dir))
}

// holds checks that an archive has the files of a folder, and no others.
func holds(archive, dir string) string { return "packer diff " + archive + " " + dir }

func probe(name string) command { return command{script: `"$BENCH" -probe ` + name, timesItself: true} }

func one(c command) []command { return []command{c} }

var (
	packFores = create("out/a.fores", "in/")
	packZIP   = create("out/a.zip", "in/")
	tar       = one(command{script: "tar cf out/a.tar in"})
	gzips     = []command{gzip("bgzip -l1", "-@2"), gzip("bgzip -l2", "-@2"), gzip("bgzip -l3", "-@2"), gzip("bgzip -l6", "-@2"), gzip("igzip -1", "-T2"), gzip("igzip -3", "-T2")}
)

func gzip(name, threads string) command {
	return command{name: name, script: fmt.Sprintf("tar c in | %s %s -c >out/a.gz", name, threads)}
}

// zlib leaves a file as large as the payloads that C zlib's level 6 gives by the format's rule.
var zlib = command{name: "zlib", script: `python3 -c '
import concurrent.futures, pathlib, zlib
def stored(path):
    data = path.read_bytes()
    size, deflated = len(data), len(zlib.compress(data, 6))
    return deflated if size >= 64 and deflated < size - size * 5 // 100 else size
files = [path for path in pathlib.Path("in").rglob("*") if path.is_file()]
open("out/payloads", "w").truncate(sum(concurrent.futures.ThreadPoolExecutor().map(stored, files)))'`}

var packingJobs = []job{
	{name: "pack", inputs: games, patience: 3 * time.Second, rows: []row{
		{label: "Pack .fores", ours: packFores, peer: "gzip of equal size", theirs: gzips, atEqualSize: true, target: 1.5},
		{label: "Pack ZIP", ours: packZIP, peer: "gzip of equal size", theirs: gzips, atEqualSize: true, target: 1.5},
		{label: "Time, ZIP over .fores", ours: packZIP, theirs: one(packFores), target: 1.1},
		{label: "Size over zlib's", of: outputSize, ours: packFores, theirs: one(zlib), target: 1.06},
		{label: "Memory, packing", of: peakBytes, ours: packFores, target: 128 * mebibyte},
		{label: "Memory, -j 64", of: peakBytes, ours: command{script: "packer -j64 create out/a.fores in --force-names"}, target: 256 * mebibyte},
	}},
	{name: "zip", inputs: games, rows: []row{
		{label: "Pack ZIP", ours: packZIP, peer: "7zz or zip", target: 5, theirs: []command{
			{name: "7zz", script: "7zz a -tzip -mmt2 -bd out/a.zip in"}, {name: "zip", script: "zip -qr out/a.zip in"},
		}},
	}},
	{name: "store", inputs: games, patience: 3 * time.Second, rows: []row{
		{label: "Pack .vfs", ours: create("out/a.vfs", "in/"), peer: "tar", theirs: tar, target: 2},
		{label: "Pack level 0", ours: create("out/a.fores", "in/", "--level 0"), peer: "tar", theirs: tar, target: 1.2},
	}},
	// A build distrusts files that have only just changed, which real ones seldom have.
	{name: "rebuild", inputs: games, setUp: `
		for level in 6 9; do echo "packs: {Game: {format: fores, dir: in, names: force, level: $level}}" >$level.yaml; done
		sleep 2`, rows: []row{
		{label: "Rebuild, unchanged", ours: rebuild(6, "sleep 0.1; "+cleanBuild(6).script), peer: "clean build", theirs: one(cleanBuild(6)), target: 10},
		{label: "Rebuild, one edit", ours: rebuild(6, "tree=in; "+editOneFile), peer: "clean build", theirs: one(cleanBuild(6)), target: 3},
		{label: "Rebuild, one edit, level 9", ours: rebuild(9, "tree=in; "+editOneFile), peer: "clean build", theirs: one(cleanBuild(9)), target: 30},
	}},
	{name: "small", inputs: []string{tenFiles}, rows: []row{
		{label: "Pack 10 files, .fores", ours: packFores},
		{label: "Pack 10 files, ZIP", ours: packZIP},
	}},
	{name: "hash", inputs: []string{largeFile}, rows: hashRows()},
}

// cleanBuild starts without the output folder, which also holds the record of the last build.
func cleanBuild(level int) command {
	c := packer(fmt.Sprintf("build -f %[1]d.yaml -o %[1]d", level))
	c.before = fmt.Sprint("rm -rf ", level)
	return c
}

// rebuild finds the folder as the clean build left it, since a row's peers run first.
func rebuild(level int, before string) command {
	return command{before: before, script: cleanBuild(level).script, check: holds(fmt.Sprint(level, "/Game.fores"), "in")}
}

// hashRows has one for each kernel that this processor can run.
func hashRows() (rows []row) {
	ours, theirs := probe("fnv-ours"), one(probe("fnv-std"))
	if cpu.X86.HasAVX512VNNI {
		rows = append(rows, row{label: "FNV-1a, AVX-512", ours: ours, peer: "hash/fnv", theirs: theirs, target: 4})
	}
	if cpu.X86.HasAVX2 {
		ours.script = "GODEBUG=cpu.avx512f=off " + ours.script
		rows = append(rows, row{label: "FNV-1a, AVX2", ours: ours, peer: "hash/fnv", theirs: theirs, target: 2})
	}
	return rows
}

var packBoth = create("a.fores", "in/").script + "\n" + create("a.zip", "in/").script + "\n"

var readingJobs = []job{
	{name: "read", inputs: games, setUp: packBoth + "tree=edited; cp -r in $tree; " + editOneFile, rows: []row{
		{label: "Extract", ours: packer("extract a.fores out").checkedBy("diff -rq in out"), peer: "7zz or unzip", target: 2, theirs: []command{
			{name: "7zz", script: "7zz x -bd -oout a.zip"}, {name: "unzip", script: "unzip -q a.zip -d out"},
		}},
		{label: "Verify", ours: packer("verify a.fores"), peer: "7zz or unzip", target: 2, theirs: []command{
			{name: "7zz", script: "7zz t -bd a.zip"}, {name: "unzip", script: "unzip -tq a.zip"},
		}},
		{label: "Diff folders", ours: packer("diff in edited" + differs), peer: "diff -rq", theirs: one(command{script: "diff -rq in edited" + differs})},
	}},
	{name: "seek", inputs: []string{smallFile, largeFile}, setUp: packBoth + create("stored.fores", "in/", "--level 0").script, rows: []row{
		{label: "Seek in a file of 1 MB and of 30 MB, .fores", ours: probe("seek-fores"), per: seeks},
		{label: "Seek in a file of 1 MB and of 30 MB, ZIP", ours: probe("seek-zip"), per: seeks},
		{label: "Seek in a file of 1 MB and of 30 MB, stored", ours: probe("seek-stored"), per: seeks},
	}},
}

// differs follows a command that is to find differences.
const differs = " && false || [ $? = 1 ]"

// grows holds the time of a command on a large input to that on a small one. The
// bound leaves a fifth over linear for noise.
func grows(label string, small, large int, c func(size int) command) row {
	return row{label: label, ours: c(large), theirs: one(c(small)), target: 1.2 * float64(large) / float64(small)}
}

// withFewFiles runs the packer under the usual limit on open files. The check
// is that the script count prints a line for each pack.
func withFewFiles(before, args, count string) func(int) command {
	return func(packs int) command {
		size := fmt.Sprintf("n=%d; ", packs)
		return command{before: size + before, script: size + "ulimit -n 1024; " + packer(args).script, check: size + "[ $(" + count + " | wc -l) = $n ]"}
	}
}

var growthJobs = []job{
	{name: "grow-packs", inputs: []string{manyFolders}, setUp: `
		mkdir 400 4000; cp -al in/set0[0-3]* 400; cp -al in/* 4000
		for n in 400 4000; do
			{ echo packs:; ls $n | sed "s|.*|  &: {format: fores, dir: $n/&}|"; } >$n.yaml
			packer build -f $n.yaml -o release$n
		done`, rows: []row{
		grows("`build`, 4,000 packs over 400", 400, 4000, withFewFiles("", "build -f $n.yaml -o out", "ls out/*.fores")),
		grows("`init`, 4,000 packs over 400", 400, 4000, withFewFiles("cp -al $n/* out", "init out --format fores", "grep -i '^  set' out/pak.yaml")),
		grows("`update`, 4,000 packs over 400", 400, 4000, withFewFiles("", "update out release$n", "ls out/*.fores")),
	}},
	{name: "grow-names", inputs: []string{manyFiles}, setUp: packBoth + `
		mkdir tenth; cp -al in/set0[01]* tenth; packer create 200.fores tenth; ln a.fores 2000.fores
		for n in 200 2000; do packer list $n.fores | sed -n 1~100p >$n.names; done`, rows: []row{
		{label: "Open 200,000 entries", ours: probe("open-fores"), peer: "archive/zip", theirs: one(probe("open-std")), target: 2},
		grows("`extract` by name, 2,000 over 200", 200, 2000, func(n int) command {
			return packer(fmt.Sprintf("extract %[1]d.fores out $(<%[1]d.names)", n)).checkedBy(fmt.Sprintf("[ $(find out -type f | wc -l) = %d ]", n))
		}),
	}},
	{name: "grow-hash", inputs: []string{oneHash}, setUp: "mkdir 1000 4000; cp -al in/set000* 1000; cp -al in/* 4000", rows: []row{
		grows("Files of one hash, 4,000 over 1,000", 1000, 4000, func(n int) command { return create("out/a.fores", fmt.Sprint(n)) }),
	}},
	{name: "grow-copies", inputs: []string{largeFile}, setUp: "mkdir copies; for i in {1..40}; do cp -r in/. copies/$i; done", rows: []row{
		{label: "Time for 40 copies of a 30 MB file, over that for the file alone", ours: create("out/a.fores", "copies"), theirs: one(packFores)},
	}},
	{name: "grow-memory", inputs: []string{millionFiles}, setUp: `echo "packs: {a: {format: fores, dir: in}}" >pak.yaml`, rows: []row{
		{label: "Memory, million files: `build`", of: peakBytes, ours: packer("build -o all"), target: 650 * megabyte},
		{label: "Memory, million files: `list --json`", of: peakBytes, ours: packer("list all/a.fores --json"), target: 600 * megabyte},
		{label: "Memory, million files: `diff`", of: peakBytes, target: 900 * megabyte, ours: command{
			before: "packer convert all/a.fores most.fores --exclude set0000", script: packer("diff most.fores all/a.fores" + differs).script,
		}},
	}},
}
