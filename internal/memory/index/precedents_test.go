package index

import (
	"os"
	"strings"
	"testing"

	st "github.com/ragrev/ragrev-lsp/internal/testenv/storetest"
)

func TestTheRetrieverIsStoredAndItsDamageNoticed(t *testing.T) {
	s, path, data := built(t, precedentsName)
	search := func() (int, error) {
		x, err := Open(s)
		st.Check(t, err)
		defer x.Close()
		model, err := x.Precedents()
		if err != nil {
			return 0, err
		}
		return len(model.Search("Order order = load();", 1)), nil
	}
	if hits, err := search(); hits != 1 || err != nil {
		t.Errorf("it finds %d threads: %v", hits, err)
	}
	data[len(data)/2]++
	st.Check(t, os.WriteFile(path, data, 0o644))
	if _, err := search(); err == nil || !strings.Contains(err.Error(), "ragrev-lsp learn") {
		t.Errorf("with a damaged file: %v", err)
	}
}
