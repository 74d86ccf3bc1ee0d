#!/usr/bin/env python3
"""A launcher that brings a game up to date with `packer update --json`, and then starts it.

    launcher.py FOLDER URL PROGRAM [OPTION OF packer update]...
"""

import json
import os
import subprocess
import sys

UNAVAILABLE = 3  # the exit code for a host that cannot be reached

ADVICE = {
    "untrusted": "This release is not the studio's, and was not installed.",
    "locked": "Another launcher is updating the game.",
    "in_use": "The update has arrived. Close the game to install it.",
    "no_room": "Free some room on the disk, and try again.",
}


def megabytes(size):
    return f"{size / 1e6:.1f} MB"


def show(event):
    kind = event["event"]
    if kind == "plan":
        print(f"Release {event['number']}: {megabytes(event['download'])} to download")
        for part in event["parts"]:
            if not part["wanted"]:
                print(f"Also available: {part['name']}, {megabytes(part['size'])}")
    elif kind == "progress" and event["total"]:
        print(f"{100 * event['done'] // event['total']}%")
    elif kind == "file" and "kept" in event:
        print(f"Your {event['name']} was moved to {event['kept']}")
    elif kind == "error":
        print(ADVICE.get(event["kind"], event["message"]))


def main(folder, url, program, *options):
    command = ["packer", "update", folder, url, "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, encoding="utf-8") as update:
        for line in update.stdout:
            show(json.loads(line))
    game = os.path.join(folder, program)
    if update.returncode == UNAVAILABLE and os.path.exists(game):
        print("Playing offline")
    elif update.returncode != 0:
        return update.returncode
    sys.stdout.flush()
    return subprocess.call([game])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 3 else __doc__)
