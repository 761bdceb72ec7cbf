package workspace

import (
	"context"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// trailers matches a last paragraph of lines such as "Signed-off-by: …", which name people and say nothing of the code.
var trailers = lazy.Regexp(`\n(?:\n[\w-]+: .*)+$`)

// Messages returns those of the newest commits in "A..B" or "A...B" that only B has, without their trailers.
// They only add to what a model is told, so where git cannot say there are none.
func (w *Workspace) Messages(ctx context.Context, revisions string) (messages []string) {
	if w.Repo == nil || revisions == "" {
		return nil
	}
	out, _ := w.Repo.Run(ctx, "", "log", "-z", "--no-merges", "--no-show-signature", "--max-count=5", "--format=%B",
		"--end-of-options", strings.Replace(revisions, "...", "..", 1), "--")
	for message := range strings.SplitSeq(string(out), "\x00") {
		if message = trailers().ReplaceAllString(strings.TrimSpace(message), ""); message != "" {
			messages = append(messages, message)
		}
	}
	return messages
}
