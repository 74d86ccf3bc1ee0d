package gazelle

import (
	"slices"

	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"
)

// isKept reports whether an attribute is marked "# keep".
func isKept(r *rule.Rule, attr string) bool {
	comments := r.AttrComments(attr)
	return comments != nil && (rule.ShouldKeep(&build.CommentBlock{Comments: *comments}) || rule.ShouldKeep(r.Attr(attr)))
}

// stringOf returns the value of a string literal, and "" for anything else.
func stringOf(expr build.Expr) string {
	if literal, ok := expr.(*build.StringExpr); ok {
		return literal.Value
	}
	return ""
}

// replaceStrings makes a list hold the wanted strings and those marked "# keep".
// It returns nil for an empty list, and leaves what is no literal as it is.
func replaceStrings(old build.Expr, want []string) build.Expr {
	list, isLiteral := old.(*build.ListExpr)
	if old == nil {
		list = &build.ListExpr{}
	} else if !isLiteral {
		return old
	}
	return editList(list, want, func(text string) bool { return !slices.Contains(want, text) })
}

// keepOnlyMarked strips a list to the items marked "# keep", and reports
// whether there are any.
func keepOnlyMarked(value build.Expr) bool {
	list, isLiteral := value.(*build.ListExpr)
	if isLiteral {
		list.List = slices.DeleteFunc(list.List, func(item build.Expr) bool { return !rule.ShouldKeep(item) })
	}
	return isLiteral && len(list.List) > 0
}

// mergeLabels edits the first list of a sum such as [...] + select(...), and
// puts one in front if it needs to. It returns nil if nothing is left.
func mergeLabels(old build.Expr, want []string, isStale func(string) bool) build.Expr {
	terms := termsOf(old)
	at := slices.IndexFunc(terms, func(term build.Expr) bool { _, isList := term.(*build.ListExpr); return isList })
	if at < 0 {
		at, terms = 0, slices.Insert(terms, 0, build.Expr(&build.ListExpr{}))
	}
	// Bazel refuses a label that is listed twice.
	if old != nil {
		build.Walk(old, func(expr build.Expr, _ []build.Expr) {
			want = slices.DeleteFunc(want, func(label string) bool { return label == stringOf(expr) })
		})
	}
	if editList(terms[at].(*build.ListExpr), want, isStale) == nil {
		terms = slices.Delete(terms, at, at+1)
	}
	if slices.Equal(terms, termsOf(old)) {
		return old // with its line breaks
	}
	var sum build.Expr
	for i, term := range terms {
		if i > 0 {
			term = &build.BinaryExpr{X: sum, Op: "+", Y: term}
		}
		sum = term
	}
	return sum
}

func termsOf(expr build.Expr) []build.Expr {
	if sum, ok := expr.(*build.BinaryExpr); ok && sum.Op == "+" {
		return append(termsOf(sum.X), sum.Y)
	}
	if expr == nil {
		return nil
	}
	return []build.Expr{expr}
}

// editList drops the stale strings that are not marked "# keep", and adds the
// wanted ones. It returns nil if the list is then empty.
func editList(list *build.ListExpr, want []string, isStale func(string) bool) build.Expr {
	list.List = slices.DeleteFunc(list.List, func(item build.Expr) bool {
		return stringOf(item) != "" && !rule.ShouldKeep(item) && isStale(stringOf(item))
	})
	for _, text := range want {
		if !slices.ContainsFunc(list.List, func(item build.Expr) bool { return stringOf(item) == text }) {
			list.List = insertInOrder(list.List, build.Expr(&build.StringExpr{Value: text}), stringOf)
		}
	}
	if len(list.List) == 0 {
		return nil
	}
	return list
}

// insertInOrder keeps sorted items sorted, and others in the user's order.
func insertInOrder[T build.Expr](items []T, item T, key func(T) string) []T {
	at := len(items)
	for at > 0 && key(items[at-1]) > key(item) {
		at--
	}
	return slices.Insert(items, at, item)
}
