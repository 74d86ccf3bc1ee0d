package action

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestWorkerOutlivesAFailedAction(t *testing.T) {
	const requests = `{"arguments": ["a=1", "b=меч"], "inputs": [{"path": "x", "digest": "AA=="}]}
{
  "arguments": ["fail"]
}{"arguments": ["c=3"]}`
	var responses strings.Builder
	var ran []string
	err := serve(t.Context(), strings.NewReader(requests), &responses, func(params string) error {
		if ran = append(ran, params); params == "fail" {
			return errors.New("no \x1b[2J file")
		}
		return nil
	})
	wantError(t, err, "")
	if got, want := strings.Join(ran, "|"), "a=1\nb=меч|fail|c=3"; got != want {
		t.Errorf("ran %q, want %q", got, want)
	}
	const succeeded = `{"exitCode":0,"output":""}` + "\n"
	if want := succeeded + `{"exitCode":1,"output":"packer: error: no \\x1b[2J file\n"}` + "\n" + succeeded; responses.String() != want {
		t.Errorf("answered %s, want %s", &responses, want)
	}
}

func TestIdleWorkerEndsOnASignal(t *testing.T) {
	ctx, signal := context.WithCancel(t.Context())
	silent, bazel := io.Pipe()
	defer bazel.Close()
	signal()
	wantError(t, serve(ctx, silent, io.Discard, nil), "canceled")
}
