package main

import "fmt"

// Each of these makes the tree "next", which is the release after "in".
const (
	nextInUnstable = `
		next=$CACHE/$INPUT@unstable
		if [ ! -e "$next" ]; then
			(source "$CHECKOUT/tools/offline/lib.sh"; debian_unpack "$PWD/made" download "$INPUT")
			` + tidyMade + `; mv made "$next"
		fi
		cp -al "$next" next`
	nextWithOneEdit = "tree=next; cp -al in/. $tree; " + editOneFile
	// Adding one to each byte leaves nothing in common, and a file as compressible as it was.
	nextMostlyRewritten = `
		cp -al in next
		find next -type f | sort | sed 0~5d | while read -r file; do tr '\0-\377' '\1-\377\0' <"$file" >new; mv new "$file"; done`
	nextWithBytesChanged = "cp -r in/. next; echo changed | dd of=$(echo next/*/*) bs=1M seek=1000 conv=notrunc"
)

var updateJobs = []job{
	updateJob("update-version", megaglest, nextInUnstable, "fores vfs",
		againstZsync("next version", "fores", "", 20), againstZsync("next version", "vfs", "", 20),
		row{label: "`publish` a game's next version", ours: publish}),
	updateJob("update-edit", wesnoth, nextWithOneEdit, "fores vfs",
		againstZsync("one edit", "fores", "", 20), againstZsync("one edit", "vfs", "", 20),
		againstZsync("one edit, no delta", "fores", withoutDelta, 0),
		row{label: "Requests, one edit, no delta", of: requests, ours: update("fores", withoutDelta), target: 9}),
	updateJob("update-rewrite", neverball, nextMostlyRewritten, "fores vfs",
		againstZsync("most rewritten", "fores", "", 1), againstZsync("most rewritten", "vfs", "", 1)),
	updateJob("update-small", tenFiles, nextWithOneEdit, "fores",
		row{label: "`publish` 10 files", ours: publish}, row{label: "`update` 10 files", ours: update("fores", "")}),
	updateJob("update-huge", hugeFile, nextWithBytesChanged, "fores",
		row{label: "Memory, `update`, 2 GiB file", of: peakBytes, ours: update("fores", ""), target: 256 * mebibyte}),
}

// updateJob publishes both releases in each format, and serves them from nginx.
func updateJob(name, input, makeNext, formats string, rows ...row) job {
	return job{name: name, inputs: []string{input}, rows: rows, setUp: makeNext + `
		for format in ` + formats + `; do
			packer create 1/$format/Game.$format in/ --force-names
			packer create 2/$format/Game.$format next --force-names
			packer publish 1/$format -o old/$format --number 1
			packer publish 2/$format -o www/$format --previous old/$format
		done
		cat >nginx.conf <<END
		master_process off; pid nginx.pid; events {}
		http {
			log_format sent '\$bytes_sent'; access_log access.log sent; sendfile on;
			client_body_temp_path tmp; fastcgi_temp_path tmp; proxy_temp_path tmp; scgi_temp_path tmp; uwsgi_temp_path tmp;
			server { listen $ADDRESS; root www; }
		}` + "\nEND\n" + `/usr/sbin/nginx -p "$PWD" -c nginx.conf -e error.log`,
		tearDown: `[ ! -e nginx.pid ] || kill "$(<nginx.pid)"`,
	}
}

var publish = packer("publish 2/fores -o out --previous old/fores")

// withoutDelta is added to a format's name for a site that has only the whole archives.
const withoutDelta = "-alone"

func update(format, variant string) command {
	c := command{
		before: "packer update out old/" + format,
		script: packer(`update out "http://$ADDRESS/` + format + variant + `"`).script,
		check:  fmt.Sprintf("packer diff out/Game.%[1]s 2/%[1]s/Game.%[1]s", format),
	}
	if variant == withoutDelta {
		c.before += fmt.Sprintf("\n[ -e www/%[1]s%[2]s ] || packer publish 2/%[1]s -o www/%[1]s%[2]s --number 2", format, variant)
	}
	return c
}

func againstZsync(label, format, variant string, target float64) row {
	zsync := command{
		before: fmt.Sprintf("cd www/%[1]s; [ -e Game.zsync ] || zsyncmake -u Game.%[1]s -o Game.zsync Game.%[1]s", format),
		script: fmt.Sprintf(`env -u http_proxy zsync -q -i 1/%[1]s/Game.%[1]s -o out/Game "http://$ADDRESS/%[1]s/Game.zsync"`, format),
	}
	return row{label: label + ", ." + format, of: sentBytes, ours: update(format, variant), peer: "zsync", theirs: one(zsync), target: target}
}
