// Package lists has the few things that the rules do to slices and that package slices lacks.
package lists

import "slices"

// OrEmpty makes a list that JSON writes as [] and never as null.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Where copies the items that are wanted.
func Where[T any](list []T, wanted func(T) bool) []T {
	var kept []T
	for _, item := range list {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Find gives the first item that is wanted.
func Find[T any](list []T, wanted func(T) bool) (item T, found bool) {
	i := slices.IndexFunc(list, wanted)
	if i < 0 {
		return item, false
	}
	return list[i], true
}

// Map converts each item. The result is never nil.
func Map[T, U any](list []T, convert func(T) U) []U {
	converted := make([]U, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// Parse reads each text, and stops at the first that cannot be read.
func Parse[T any](texts []string, parse func(string) (T, error)) ([]T, error) {
	var items []T
	for _, text := range texts {
		item, err := parse(text)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// Last is the last n items, or all if there are fewer.
func Last[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
