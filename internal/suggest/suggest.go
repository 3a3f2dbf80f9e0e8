// Package suggest finds the word that a misspelt one was meant to be.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Instead returns the way out for a word that is none of the choices: the
// nearest choice if one is near, otherwise all of them.
func Instead(word string, choices []string) string {
	if nearest, ok := Nearest(word, choices); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return Among(choices)
}

// Among lists the choices.
func Among(choices []string) string {
	const mostListed = 24
	if len(choices) > mostListed {
		return "choose from " + strings.Join(choices[:mostListed], ", ") + ", …"
	}
	return "choose from " + strings.Join(choices, ", ")
}

// Nearest returns the choice that is within a few slips of the word, if any is.
func Nearest(word string, choices []string) (best string, ok bool) {
	word = strings.ToLower(word)
	least := min(2+len(word)/4, len(word)/2+1)
	for _, choice := range choices {
		if max(len(word)-len(choice), len(choice)-len(word)) >= least {
			continue
		}
		if distance := slips(word, strings.ToLower(choice)); distance < least {
			best, least, ok = choice, distance, true
		}
	}
	return best, ok
}

// slips is the edit distance, with two swapped letters counted as one slip.
func slips(a, b string) int {
	letters := func(text string) []rune { return slices.Sorted(slices.Values([]rune(text))) }
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && slices.Equal(letters(a), letters(b)) {
		return 1
	}
	return distance
}
