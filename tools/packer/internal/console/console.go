// Package console is how the command talks: results to standard output and all
// else to standard error, with names from files and archives made harmless.
package console

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

// A Console is a command's two streams.
type Console struct {
	// Out takes results. It is buffered; its errors show when it is flushed.
	Out *bufio.Writer

	err      io.Writer
	terminal bool // whether err is one
}

// New returns a console on the two streams.
func New(stdout, stderr io.Writer) *Console {
	c := &Console{Out: bufio.NewWriterSize(stdout, 64<<10), err: stderr}
	if file, ok := stderr.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		info, err := file.Stat()
		c.terminal = err == nil && info.Mode()&fs.ModeCharDevice != 0
	}
	return c
}

// Printf writes a result. Names in it must have gone through [Escape].
func (c *Console) Printf(format string, args ...any) { _, _ = fmt.Fprintf(c.Out, format, args...) }

// JSON writes a result as indented JSON.
func (c *Console) JSON(value any) error {
	encoder := json.NewEncoder(jsonEscaper{c.Out})
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// JSONLine writes a result as one line, at once. Errors show when Out is flushed.
func (c *Console) JSONLine(value any) {
	encoder := json.NewEncoder(jsonEscaper{c.Out})
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	_ = c.Out.Flush()
}

// Notef writes a line that is no result, such as a summary.
func (c *Console) Notef(format string, args ...any) { c.tell("", fmt.Sprintf(format, args...)) }

// Warnf writes a warning.
func (c *Console) Warnf(format string, args ...any) {
	c.tell(c.label("warning", yellow), fmt.Sprintf(format, args...))
}

// Error writes an error.
func (c *Console) Error(err error) { c.tell(c.label("error", red), err.Error()) }

const red, yellow = "31", "33"

func (c *Console) label(word, color string) string {
	// The Windows console shows escape codes as text unless it is set up for them.
	if c.terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "" {
		return "packer: \x1b[1;" + color + "m" + word + ":\x1b[0m "
	}
	return "packer: " + word + ": "
}

func (c *Console) tell(label, message string) {
	_ = c.Out.Flush() // keeps the order on a terminal; an error stays for the last flush
	lines := strings.Split(message, "\n")
	for i := range lines {
		lines[i] = Escape(lines[i])
	}
	_, _ = fmt.Fprintln(c.err, label+strings.Join(lines, "\n"))
}
