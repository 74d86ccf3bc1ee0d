package action

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"runtime/debug"
	"strings"
	"time"

	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// These are the messages of https://bazel.build/remote/persistent, as JSON.
type (
	workRequest struct {
		Arguments []string `json:"arguments"` // the lines of the params file
	}
	workResponse struct {
		ExitCode int    `json:"exitCode"`
		Output   string `json:"output"`
	}
)

const idleTime = 5 * time.Second

// serve answers Bazel's requests, one at a time, until it closes in or ctx ends.
// Nothing is kept from one request to the next.
func serve(ctx context.Context, in io.Reader, out io.Writer, run func(params string) error) error {
	requests, ended := make(chan workRequest), make(chan error, 1)
	// A read cannot be interrupted, so it must not keep a signal from ending the process.
	go func() {
		for decoder := json.NewDecoder(in); ; {
			var request workRequest
			if err := decoder.Decode(&request); err != nil {
				ended <- err
				return
			}
			requests <- request
		}
	}()
	// A worker lives as long as Bazel's server, and should hold no memory between builds.
	idle := time.AfterFunc(idleTime, debug.FreeOSMemory)
	defer idle.Stop()
	for {
		select {
		case request := <-requests:
			if err := json.NewEncoder(out).Encode(respond(run(strings.Join(request.Arguments, "\n")))); err != nil {
				return err
			}
			idle.Reset(idleTime)
		case err := <-ended:
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// respond says what the command would have printed.
func respond(err error) workResponse {
	if err == nil {
		return workResponse{}
	}
	var printed strings.Builder
	console.New(io.Discard, &printed).Error(err)
	return workResponse{ExitCode: 1, Output: printed.String()}
}
