package forge

import "testing"

func TestLinksOf(t *testing.T) {
	t.Setenv("GERRIT_HOST", "review.example.com")
	for remote, want := range map[string]Links{
		"https://ann:secret@github.com/team/shop.git": {"https://github.com/team/shop/commit/{commit}", "https://github.com/team/shop/blob/{commit}/{path}#L{line}"},
		"git@gitlab.com:a/b/shop.git":                 {"https://gitlab.com/a/b/shop/-/commit/{commit}", "https://gitlab.com/a/b/shop/-/blob/{commit}/{path}#L{line}"},
		"https://team.googlesource.com/shop":          {"https://team.googlesource.com/shop/+/{commit}", "https://team.googlesource.com/shop/+/{commit}/{path}#{line}"},
		"https://review.example.com/shop":             {Commit: "https://review.example.com/q/{commit}"},
		"https://git.example.com/shop":                {},
		"../shop":                                     {},
		"":                                            {},
	} {
		if got := LinksOf(t.Context(), remote); got != want {
			t.Errorf("the links of %q are %q", remote, got)
		}
	}
}
