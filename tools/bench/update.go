package main

import (
	"fmt"
	"slices"
	"time"
)

var updateJobs = slices.Concat(differJobs, zsyncJobs, historyJobs, linkJobs, interfaceJobs)

// Each of these makes the trees "old" and "next", which are two releases.
const (
	inUnstable = `
		next=$CACHE/$INPUT@unstable
		if [ ! -e "$next" ]; then
			(source "$CHECKOUT/tools/offline/lib.sh"; debian_unpack "$PWD/made" download "$INPUT")
			` + tidyMade + `; mv made "$next"
		fi
		cp -al in/. old; cp -al "$next" next`
	// Debian lists the versions of its point releases and of its security archive, newest first.
	twoBuilds = `
		for tree in next:1 'old:$'; do
			apt-get -qq download "$INPUT=$(apt-cache madison "$INPUT" | awk '/Packages$/ { print $3 }' | sed -n "${tree#*:}p")"
			dpkg-deb --extract ./*.deb made; rm -r ./*.deb made/usr/share; ` + tidyMade + `; mv made "${tree%:*}"
		done`
	withOneEdit      = "cp -al in/. old; tree=next; cp -al in/. $tree; " + editOneFile
	withBytesChanged = "ln -s in old; cp -r in/. next; echo changed | dd of=$(echo next/*/*) bs=1M seek=1000 conv=notrunc"
)

// hostedJob serves the folder "www" once setUp has filled it.
func hostedJob(name string, inputs []string, setUp string, rows ...row) job {
	return job{name: name, inputs: inputs, rows: rows, setUp: "mkdir www\n" + setUp + serveWWW, tearDown: stopServing}
}

// twoReleases publishes "old" and "next" as one archive in each format.
func twoReleases(formats string) string {
	return `
		for format in ` + formats + `; do
			packer create 1/$format/Game.$format old/ --force-names --all
			packer create 2/$format/Game.$format next --force-names --all
			packer publish 1/$format -o sites/$format --product game
			packer publish 2/$format -o www/$format --previous sites/$format
		done`
}

func publish(format string) command {
	return packer(fmt.Sprintf("publish 2/%[1]s -o out --previous sites/%[1]s", format))
}

// updateFrom updates the folder "out" from a site below "www", by way of the server or a link in the variable host.
func updateFrom(host, site string) command {
	return packer(fmt.Sprintf(`update out "http://$%s/%s"`, host, site))
}

func firstInstall(format string) command {
	return updateFrom("ADDRESS", format).checkedBy(holds("out/Game."+format, "next"))
}

func update(format string) command {
	c := firstInstall(format)
	c.before = "packer update out sites/" + format
	return c
}

// withoutDelta updates from a site that has never heard of the installed release.
func withoutDelta(format string) command {
	c := update(format)
	c.script = updateFrom("ADDRESS", format+"-alone").script
	c.before += fmt.Sprintf("\n[ -e www/%[1]s-alone ] || packer publish 2/%[1]s -o www/%[1]s-alone --product game --number 2", format)
	return c
}

// The differs get each tree as one sorted tar.
const asTars = `
		for tree in old next; do tar -C $tree/ --sort=name --mtime=@0 --owner=0 --group=0 -cf $tree.tar .; done`

var (
	bsdiff    = command{name: "bsdiff", script: "bsdiff old.tar next.tar out/patch"}
	zstdPatch = command{name: "zstd -19 --patch-from", script: "zstd -q -19 -T2 --long=30 --patch-from old.tar next.tar -o out/patch 2>/dev/null"}
	zstdWhole = command{name: "zstd -9 --long", script: "zstd -q -9 -T2 --long=27 next.tar -o out/whole"}
)

func againstDiffer(label string, ours command, peer command, target float64) row {
	r := row{label: label, of: sentBytes, ours: ours, peer: differ, theirs: one(peer), target: target}
	if peer != zstdWhole {
		r.publish = publish("zip")
	}
	return r
}

// The differ was tuned on the first two inputs of each of the first two jobs, and not on the others.
var differJobs = []job{
	hostedJob("differ-program", []string{"libcurl4", "libssl3", "git", "libc6"}, twoBuilds+twoReleases("zip")+asTars,
		againstDiffer("two builds", update("zip"), bsdiff, 1.05)),
	hostedJob("differ-data", []string{"openttd-data", "freeciv-data", "hedgewars-data", "cataclysm-dda-data"}, inUnstable+twoReleases("zip")+asTars,
		againstDiffer("next version", update("zip"), zstdPatch, 1.1)),
	hostedJob("differ-first", []string{"freeciv-data", "cataclysm-dda-data"}, inUnstable+asTars+`
		for format in zip vfs; do
			packer create 2/$format/Game.$format next --force-names --all
			packer publish 2/$format -o www/$format --product game
		done`,
		againstDiffer("first install, ZIP", firstInstall("zip"), zstdWhole, 1.1), againstDiffer("first install, .vfs", firstInstall("vfs"), zstdWhole, 1.1)),
}

func againstZsync(label, format string, ours command, target float64) row {
	zsync := command{
		before: fmt.Sprintf("cd www; [ -e %[1]s.zsync ] || { ln ../2/%[1]s/Game.%[1]s .; zsyncmake -u Game.%[1]s -o %[1]s.zsync Game.%[1]s; }", format),
		script: fmt.Sprintf(`env -u http_proxy zsync -q -i 1/%[1]s/Game.%[1]s -o out/Game "http://$ADDRESS/%[1]s.zsync"`, format),
	}
	return row{label: label + ", ." + format, of: sentBytes, ours: ours, peer: "zsync", theirs: one(zsync), target: target}
}

var zsyncJobs = []job{
	hostedJob("update-version", []string{megaglest}, inUnstable+twoReleases("fores vfs"),
		againstZsync("next version", "fores", update("fores"), 20), againstZsync("next version", "vfs", update("vfs"), 20)),
	hostedJob("update-edit", []string{wesnoth}, withOneEdit+twoReleases("fores vfs"),
		againstZsync("one edit", "fores", update("fores"), 20), againstZsync("one edit", "vfs", update("vfs"), 20),
		againstZsync("one edit, no delta", "fores", withoutDelta("fores"), 0)),
}

// between updates from the first of some sites below "www" through the others, and ends with the files of the last.
func between(first string, sites ...string) (c command) {
	for _, site := range sites {
		c.script += updateFrom("ADDRESS", site).script + "\n"
	}
	return command{before: "packer update out www/" + first, script: c.script, check: "diff -r -x '.packer-*' out " + sites[len(sites)-1]}
}

var historyJobs = []job{
	hostedJob("update-history", []string{"freeciv-data"}, `
		cp -al in/. a; mkdir b; echo b >b/b
		release() { packer create $1/${3:-A}.zip a --force-names; packer create $1/B.zip b --force-names; packer publish $1 -o www/$1 --product game ${2:+--previous www/$2} ${3:+--drop A.zip}; }
		release first
		release renamed first C
		for n in 1 2 3; do tree=a; `+editOneFile+`
			release edit$n $([ $n = 1 ] && echo first || echo edit$((n - 1)))
		done
		find a -type f -size +100k -size -300k | sort | sed -n 1,12p | xargs -I{} mv --backup=numbered {} b
		[ $(du -sb b | cut -f1) -gt 1500000 ]
		release moved edit3`,
		row{label: "Download, 2 MB move to another pack", of: sentBytes, ours: between("edit3", "moved"), target: 20_000},
		row{label: "Download, a pack is renamed", of: sentBytes, ours: between("first", "renamed"), target: 20_000},
		row{label: "Download, three releases at once over one by one", of: sentBytes, ours: between("first", "edit3"), theirs: one(between("first", "edit1", "edit2", "edit3")), target: 1}),
}

// oneByOne fetches each pack in turn, over one connection.
var oneByOne = command{name: "one request after another", script: `python3 -c '
import http.client, os
host = http.client.HTTPConnection(os.environ["FAR"])
for name in os.listdir("www/packs"):
    host.request("GET", "/packs/" + name)
    open("out/" + name, "wb").write(host.getresponse().read())'`}

func looseOverZIP(label, host string) row {
	return row{label: label, ours: updateFrom(host, "loose").checkedBy("diff -r -x '.packer-*' out in/"), theirs: one(updateFrom(host, "zip")), target: 3}
}

const looseAndZIP = `
		packer publish in/ -o www/loose --product game
		packer create packed/Game.zip in/ --force-names; packer publish packed -o www/zip --product game`

var linkJobs = []job{
	hostedJob("link-packs", []string{manyFolders}, `
		for folder in in/set0[01]*; do packer create www/packs/${folder#in/}.zip $folder; done
		packer publish www/packs -o www/site --product game`,
		row{label: "Install 200 packs", ours: updateFrom("FAR", "site").checkedBy("diff -r -x '.packer-*' out www/packs"), peer: oneByOne.name, theirs: one(oneByOne), target: 8}),
	hostedJob("link-loose", []string{looseFiles}, looseAndZIP,
		looseOverZIP("Install 16,000 loose files over one ZIP, at 50 Mbit/s", "FAR"), looseOverZIP("Install 16,000 loose files over one ZIP, with delay alone", "FAR_AND_WIDE")),
}

// packsOf makes an archive of each folder of a tree.
const packsOf = `
		packs() { for folder in $1/*; do packer create $2/${folder##*/}.zip $folder; done; }`

// interfaceRows time the command and the library. publishRuleJob has the rule.
func interfaceRows(what string) []row {
	library := func(name, before string) command {
		c := probe(name)
		c.before = before
		return c
	}
	const installed = "packer update out sites/1"
	again := updateFrom("ADDRESS", "2").checkedBy("diff -r -x '.packer-*' out 2")
	again.before = installed
	return []row{
		{label: "`publish` " + what + ", first release", ours: packer("publish 1 -o out --product game")},
		{label: "`publish` " + what + ", after one edit", ours: packer("publish 2 -o out --previous sites/1")},
		{label: "`install.Publish` " + what + ", after one edit", ours: library("publish", "")},
		{label: "Memory, `publish` " + what, of: peakBytes, ours: packer("publish 2 -o out --previous sites/1")},
		{label: "`update` " + what + ", after one edit", ours: again},
		{label: "`install.UpdateWith` " + what + ", after one edit", ours: library("update", installed)},
		{label: "Memory, `update` " + what, of: peakBytes, ours: again, target: 256 * mebibyte},
	}
}

const twoGames = packsOf + `
		packs in 1; cp -al 1 2; first=$(ls in/ | sed -n 1p)
		mkdir next; cp -al in/$first next; sed -i '$a edit' $(ls -d next/*/* | sed -n 1p); packs next 2
		packer publish 1 -o sites/1 --product game; packer publish 2 -o www/2 --previous sites/1`

const publishTargets = `
load("@rules_pak//rules:defs.bzl", "asset_publish")

genrule(name = "edited", srcs = ["in/edited.bin"], outs = ["edited.txt"], cmd = "cp $< $@")

filegroup(name = "published", srcs = glob(["site/*"], allow_empty = True))

asset_publish(name = "release", packs = ["ready.zip"], srcs = [":edited"], previous = [":published"] if glob(["site/*"], allow_empty = True) else [], product = "game")`

// publishRuleJob publishes after an edit to a loose file, with the first release as the previous one.
func publishRuleJob(name, what, input string) job {
	j := bazelJob(name, []string{input}, "", publishTargets,
		row{label: "`asset_publish` " + what + ", after one edit", ours: bazelBuild("release", editInModule, `grep -q '"number":2' bazel-bin/game/release/release.json`)})
	j.setUp = `rm -rf "$CACHE/module/game/site"` + j.setUp + `
		cp -RL --no-preserve=mode bazel-bin/game/release game/site; "$CHECKOUT/bazelw" build //game:release`
	j.tearDown, j.patience = j.tearDown+"; rm -rf game", 3*time.Second
	return j
}

var interfaceJobs = []job{
	hostedJob("release-small", []string{tenFiles}, twoGames, interfaceRows("10 files")...),
	publishRuleJob("release-small-rule", "10 files", tenFiles),
	hostedJob("release-large", []string{largeGame}, twoGames, interfaceRows("3 GB")...),
	publishRuleJob("release-large-rule", "3 GB", largeGame),
	hostedJob("release-huge", []string{hugeFile}, withBytesChanged+twoReleases("fores"),
		row{label: "Memory, `update`, 2 GiB file", of: peakBytes, ours: update("fores"), target: 256 * mebibyte}),
}
