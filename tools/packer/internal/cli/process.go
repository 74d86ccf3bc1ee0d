package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"syscall"

	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// tuneRuntime has the collector run seldom while the heap is small, and keep it
// tight once it is large. Nearly all that a run allocates is the list of files,
// which lives to the end.
func tuneRuntime() {
	const slack = 24 << 20 // the garbage that any run may pile up
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var tune func(struct{})
	tune = func(struct{}) {
		metrics.Read(live)
		debug.SetGCPercent(int(min(25+100*slack/(live[0].Value.Uint64()+1), 400)))
		runtime.AddCleanup(new([32]byte), tune, struct{}{}) // runs after the next collection
	}
	debug.SetGCPercent(400)
	runtime.AddCleanup(new([32]byte), tune, struct{}{})
}

// threadsWithinLimits keeps many threads from running out of file descriptors.
func threadsWithinLimits(wish int) int {
	const reserved, perThread = 16, 4
	return max(1, min(parallel.Threads(wish), (disk.MaxOpen()-reserved)/perThread))
}

// interruptible returns a context that ends on the first Ctrl-C, so that the
// command can clean up. A second one kills the process.
func interruptible() (context.Context, context.CancelFunc) {
	// Asking for a signal would undo nohup.
	signals := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}, signal.Ignored)
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// isClosedPipe recognises, on Windows, that the reader of our output has left.
// Elsewhere SIGPIPE ends the process, as quietly.
func isClosedPipe(err error) bool {
	const errorBrokenPipe, errorNoData syscall.Errno = 109, 232
	return runtime.GOOS == "windows" && (errors.Is(err, errorBrokenPipe) || errors.Is(err, errorNoData))
}
