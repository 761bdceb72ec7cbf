package internal

import (
	"embed"
	"sync"
)

//go:embed history/repo/*.go java/generated/*.go lesson/*/*.go lesson/*/*.toml lesson/custom/choices/*.txtar
var learnerSource embed.FS

// LearnersDigest is the same for two programs if they learn the same from a repository's code and commits.
var LearnersDigest = sync.OnceValue(func() string { return digestOf(learnerSource, MinerDigest()+ExtractorDigest()) })
