package lsp

import (
	"fmt"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/repotest"
)

func TestTheEditorLearnsFromTheCodeAlone(t *testing.T) {
	commits := make([]repotest.Commit, 30)
	for i := range commits {
		commits[i].Files = repotest.Files{fmt.Sprintf("Shop%d.java", i): fmt.Sprintf("import java.util.List;\n\nclass Shop%d {\n  List<String> names;\n}\n", i)}
	}
	repo := newFolder(t)
	repo.git("clone", "--quiet", repotest.Dir(t, commits...), ".")
	e := start(repo, setup{})
	must(t, e.execute(commandLearn, object{}))
	wantParts(t, e.awaitMessage("The code and its commits taught"), "Reviews were not read", "no origin on GitHub")

	b := e.open("New.java", "import java.util.*;\n\nclass New {\n  List<String> names;\n}\n")
	b.until("diagnostics", func() bool { return len(b.publications(b.uri)) > 0 })
	wantParts(t, b.hover("util"), "30 of 30", "as in Shop29", "import java.util.List;")
}
