package git

import "testing"

func TestResolveURL(t *testing.T) {
	for _, c := range [][3]string{
		{"https://host/team/shop.git", "../lib.git", "https://host/team/lib.git"},
		{"https://host/team/shop/", "./../../other/lib", "https://host/other/lib"},
		{"git@host:shop.git", "../lib.git", "git@host:lib.git"},
		{"/src/shop", "./lib", "/src/shop/lib"},
		{"/src/shop", "https://host/lib", "https://host/lib"},
	} {
		if got := ResolveURL(c[0], c[1]); got != c[2] {
			t.Errorf("%q: %s", c, got)
		}
	}
}
