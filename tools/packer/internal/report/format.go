package report

import (
	"path"
	"regexp"
	"strings"
)

// markdownMark is invisible once rendered, and lets a bot find its earlier comment.
const markdownMark = "<!-- packer report -->"

// start matches the first bytes of a report in any format.
var start = regexp.MustCompile(`^(<!doctype html>(?s:.*)'unsafe-inline'">\s*<title>Pack report</title>|` + markdownMark + `|\{\s*"packer_report"\s*:)`)

// MayBeNamed reports whether a report can have the extension of slashPath.
func MayBeNamed(slashPath string) bool { return FormatOf(slashPath) != "" }

// StartsOne reports whether head, the first 512 bytes of a file, is the start of a report.
func StartsOne(head []byte) bool { return start.Match(head) }

// A Format is a way to write a report.
type Format string

// The formats.
const (
	HTML     Format = "html"
	Markdown Format = "markdown"
	JSON     Format = "json"
)

// FormatOf returns the format that a file's extension stands for, or "".
func FormatOf(name string) Format {
	switch strings.ToLower(path.Ext(name)) {
	case ".html", ".htm":
		return HTML
	case ".md", ".markdown":
		return Markdown
	case ".json":
		return JSON
	}
	return ""
}
