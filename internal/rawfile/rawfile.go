// Package rawfile opens files with as few system calls as the platform allows.
//
// [os.Open] also probes the descriptor for the poller and sets a cleanup, which
// for a file of a few kilobytes costs as much as reading it.
package rawfile
