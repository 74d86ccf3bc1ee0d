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
	wanted := setOf(want)
	return editList(list, want, func(text string) bool { return !wanted[text] })
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// entriesOf returns the values of a dict literal whose keys are literals too.
func entriesOf(expr build.Expr) map[string]build.Expr {
	entries := map[string]build.Expr{}
	if dict, isLiteral := expr.(*build.DictExpr); isLiteral {
		for _, entry := range dict.List {
			if key := stringOf(entry.Key); key != "" {
				entries[key] = entry.Value
			}
		}
	}
	return entries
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
		listed := map[string]bool{}
		build.Walk(old, func(expr build.Expr, _ []build.Expr) { listed[stringOf(expr)] = true })
		want = slices.DeleteFunc(want, func(label string) bool { return listed[label] })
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
	listed := map[string]bool{}
	for _, item := range list.List {
		listed[stringOf(item)] = true
	}
	var added []build.Expr
	for _, text := range slices.Sorted(slices.Values(want)) {
		if !listed[text] {
			added = append(added, &build.StringExpr{Value: text})
		}
	}
	list.List = insertInOrder(list.List, added, stringOf)
	if len(list.List) == 0 {
		return nil
	}
	return list
}

// insertInOrder adds sorted items. It keeps a sorted list sorted, and another in the user's order.
func insertInOrder[T build.Expr](list, added []T, key func(T) string) []T {
	merged := make([]T, len(list)+len(added))
	for at := len(merged) - 1; at >= 0; at-- {
		if len(added) == 0 || len(list) > 0 && key(list[len(list)-1]) > key(added[len(added)-1]) {
			merged[at], list = list[len(list)-1], list[:len(list)-1]
		} else {
			merged[at], added = added[len(added)-1], added[:len(added)-1]
		}
	}
	return merged
}
