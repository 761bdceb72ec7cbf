// Package generate drafts a review comment.
package generate

// An Exemplar is a past review: the code, and what a reviewer said about it.
type Exemplar struct{ Code, Comment string }
