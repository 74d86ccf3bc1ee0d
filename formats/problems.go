package formats

import (
	"fmt"
	"strings"
)

// maxProblemsShown keeps the message for a wholly wrong tree readable.
const maxProblemsShown = 50

// Problems is an error that holds every fault found in one pass, so that one
// run shows them all. [errors.Is] and [errors.As] see each of them.
type Problems []error

// Addf adds an error made by [fmt.Errorf].
func (p *Problems) Addf(format string, args ...any) {
	*p = append(*p, fmt.Errorf(format, args...))
}

// Err returns p as an error, or nil if it is empty.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	return p
}

// Error gives one problem a line, up to a limit.
func (p Problems) Error() string {
	if len(p) == 1 {
		return p[0].Error()
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%d problems:", len(p))
	for _, problem := range p[:min(len(p), maxProblemsShown)] {
		text.WriteString("\n  " + strings.ReplaceAll(problem.Error(), "\n", "\n  "))
	}
	if len(p) > maxProblemsShown {
		fmt.Fprintf(&text, "\n  and %d more", len(p)-maxProblemsShown)
	}
	return text.String()
}

// Unwrap returns the problems.
func (p Problems) Unwrap() []error { return p }
