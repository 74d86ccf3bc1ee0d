package manifest

import (
	"fmt"
	"strings"
)

// Suggest returns the cure for a word that is not among the choices: the
// nearest choice if one is near, and otherwise the list.
func Suggest(word string, choices []string) string {
	const longestWord, mostChoices = 64, 20
	word = strings.ToLower(word[:min(len(word), longestWord)])
	nearest, least := "", len(word)/3+2
	for _, choice := range choices {
		if distance := editDistance(word, strings.ToLower(choice)); distance < least {
			nearest, least = choice, distance
		}
	}
	switch {
	case nearest != "":
		return fmt.Sprintf("did you mean %q?", nearest)
	case len(choices) == 0:
		return "there is none"
	case len(choices) > mostChoices:
		return "use one of " + strings.Join(choices[:mostChoices], ", ") + " ..."
	}
	return "use one of " + strings.Join(choices, ", ")
}

// editDistance is Levenshtein's, on bytes.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
