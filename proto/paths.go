package proto

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// CleanPath writes a path as messages store it: with forward slashes and no "./".
func CleanPath(p string) string { return path.Clean(strings.ReplaceAll(Text(p), `\`, "/")) }

// PathKey is equal for two spellings of one path: case and Unicode composition are ignored.
func PathKey(p string) string { return strings.ToLower(norm.NFC.String(p)) }

// HasExtension reports whether a path ends in one of the lower-case extensions.
func HasExtension(p string, extensions []string) bool {
	p = strings.ToLower(p)
	return slices.ContainsFunc(extensions, func(e string) bool { return strings.HasSuffix(p, e) })
}

// IsTestPath reports whether a path is a test's: it lies under a folder whose name starts with
// "test" or ends in ".Tests", or its name ends in Tests.cs or Specs.cs.
func IsTestPath(p string) bool {
	lower := strings.ToLower("/" + p)
	return strings.Contains(lower, "/test") || strings.Contains(lower, ".tests/") ||
		strings.HasSuffix(p, "Tests.cs") || strings.HasSuffix(p, "Specs.cs")
}
