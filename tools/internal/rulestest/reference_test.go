package rulestest

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/bazelbuild/buildtools/build"
	"github.com/google/go-cmp/cmp"
	"github.com/rules-pak/rules_pak/internal/golden"
)

// TestReference makes the end of docs/rules.md from the docstrings of all that
// the public files export. Stardoc would bring protobuf and Java with it.
func TestReference(t *testing.T) {
	const page, marker = "docs/rules.md", "go test ./tools/internal/rulestest -->\n"
	var reference strings.Builder
	for _, public := range []string{"defs.bzl", "providers.bzl", "toolchain.bzl"} {
		for _, statement := range parse(t, "rules/"+public).Stmt {
			if load, ok := statement.(*build.LoadStmt); ok {
				name := load.From[0].Name
				private := parse(t, "rules/private/"+strings.TrimPrefix(load.Module.Value, "//rules/private:"))
				fmt.Fprintf(&reference, "\n### `%s`\n\n", name)
				if public != "defs.bzl" {
					fmt.Fprintf(&reference, "In `@rules_pak//rules:%s`. ", public)
				}
				reference.WriteString(describe(t, private, name))
			}
		}
	}
	got := read(t, page)
	guide, _, _ := strings.Cut(got, marker)
	want := guide + marker + reference.String()
	if golden.Updating() {
		if err := os.WriteFile(root+page, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s is out of date; run UPDATE_GOLDEN=1 go test ./tools/internal/rulestest\n%s", page, diff)
	}
}

func describe(t *testing.T, file *build.File, name string) string {
	for _, statement := range file.Stmt {
		if macro, ok := statement.(*build.DefStmt); ok && macro.Name == name {
			return describeMacro(t, macro)
		}
	}
	call := build.NewRule(assigned(t, file, name).(*build.CallExpr))
	text := unwrap(call.AttrString("doc")) + "\n\n"
	if call.Kind() == "provider" {
		text += "| Field | Meaning |\n|---|---|\n"
		for _, field := range call.Attr("fields").(*build.DictExpr).List {
			text += fmt.Sprintf("| `%s` | %s |\n", stringOf(field.Key), stringOf(field.Value))
		}
		return text
	}
	text += attributeHeader
	for _, entry := range call.Attr("attrs").(*build.DictExpr).List {
		attribute := build.NewRule(entry.Value.(*build.CallExpr))
		value := "none"
		if attribute.Attr("mandatory") != nil {
			value = "required"
		} else if attribute.Attr("default") != nil {
			value = code(attribute.Attr("default"))
		} else if attribute.Kind() == "attr.bool" {
			value = "`False`"
		}
		text += attributeRow(t, stringOf(entry.Key), attribute.AttrString("doc"), value)
	}
	return text
}

func describeMacro(t *testing.T, macro *build.DefStmt) string {
	summary, args, _ := strings.Cut(stringOf(macro.Body[0]), "Args:")
	text := unwrap(summary) + "\n\n" + attributeHeader
	for _, param := range macro.Params {
		name, value := build.FormatString(param), "required"
		if optional, ok := param.(*build.AssignExpr); ok {
			name, value = build.FormatString(optional.LHS), code(optional.RHS)
		} else if name == "**kwargs" {
			value = "none"
		}
		doc := regexp.MustCompile(`\n {6}` + regexp.QuoteMeta(name) + `: .*(\n {8}.*)*`).FindString(args)
		_, doc, _ = strings.Cut(doc, ": ")
		// The page says once that all rules take these.
		if name != "**kwargs" || !strings.HasPrefix(doc, "Common attributes") {
			text += attributeRow(t, name, doc, value)
		}
	}
	return text
}

const attributeHeader = "| Attribute | Meaning | Default |\n|---|---|---|\n"

func attributeRow(t *testing.T, name, doc, value string) string {
	if doc == "" {
		t.Errorf("the attribute %s is not documented", name)
	}
	return fmt.Sprintf("| `%s` | %s | %s |\n", name, unwrap(doc), value)
}

// code keeps an expression on one line, as a table needs.
func code(expression build.Expr) string {
	return "`" + strings.NewReplacer("[\n    ", "[", ",\n    ", ", ", ",\n]", "]").Replace(build.FormatString(expression)) + "`"
}

// unwrap puts each paragraph on one line.
func unwrap(text string) string {
	paragraphs := strings.Split(strings.TrimSpace(text), "\n\n")
	for i := range paragraphs {
		paragraphs[i] = strings.Join(strings.Fields(paragraphs[i]), " ")
	}
	return strings.Join(paragraphs, "\n\n")
}
