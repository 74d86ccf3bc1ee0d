package install

import (
	"context"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/publish"
)

// A Publication is the input of [Publish].
type Publication struct {
	// Files are all that players get.
	Files Files
	// Executable names the files that are programs. If it is nil, their modes on disk tell.
	Executable map[string]bool
	// Optional has the names of the files of each part that players get only if they
	// ask for it. If it is nil, each file stays in the part that it had in the last release.
	Optional map[string][]string

	// Product names the game or the DLC. Only its first release needs it.
	Product string
	// Channel is "release" if empty.
	Channel string
	// Number is by default one more than the highest of the site and the previous ones.
	Number int
	// Previous are releases to make deltas from, besides the site's own last one: the
	// folder or URL of a site or of one listing, or a plain folder that players have.
	Previous []string
	// Drop names the archives that the last release had and this one lacks. Unless
	// DropAny is set, any other such archive is an error.
	Drop    []string
	DropAny bool
	// Keep is the number of the channel's releases whose files stay in the site; 0 means 3.
	Keep int
}

// A Summary tells what [Publish] wrote.
type Summary struct {
	Product, Channel string
	Number, Files    int
	// Size is that of all files, and Download what a new player fetches for them.
	Size, Download int64
	// Parts has the size of each optional part.
	Parts map[string]int64
	// Added and Dropped are the names that the last release lacked, and that this one lacks.
	Added, Dropped []string
	// Updates has what a player fetches who has all of an earlier release, by where that lies.
	Updates map[string]int64
}

// Publish adds a release to the site in the folder dir, or starts a site there.
// It replaces the channel's listing last, and can be stopped at any moment. The
// bytes depend on the inputs' names and contents alone.
func Publish(ctx context.Context, dir string, p Publication, work formats.Work) (Summary, error) {
	summary, err := publish.Write(ctx, dir, publish.Release{
		Files: gamedir.Files(p.Files), Executable: p.Executable, Optional: p.Optional, Product: p.Product, Channel: p.Channel,
		Number: p.Number, Previous: p.Previous, Drop: p.Drop, DropAny: p.DropAny, Keep: p.Keep,
	}, work)
	return Summary(summary), err
}
