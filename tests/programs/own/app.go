// The time is the standard library's, on behalf of one line of dedupe.
package main

import "strings"

func dedupe(text string) (found int) {
	for i := 0; i < 4000; i++ {
		found += len(strings.Fields(text)) // slow
	}
	return found
}

func main() {
	println(dedupe(strings.Repeat("abcdefghijklmnopqrstuvwxyz ", 1000)))
}
