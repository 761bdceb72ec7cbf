package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// maxListing bounds the hub's description of one repository.
const maxListing = 32 << 20

var (
	repoPattern   = lazy.Regexp(`^[A-Za-z0-9][\w.-]*/[A-Za-z0-9][\w.-]*$`)
	commitPattern = lazy.Regexp(`^[0-9a-f]{40}$`)
	hashPattern   = lazy.Regexp(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

// A Snapshot is one commit of a model's repository.
type Snapshot struct {
	// Repo is "owner/name".
	Repo string
	// Commit is the full hash of the commit.
	Commit string
}

// A File is what must be known of a file before it is downloaded.
type File struct {
	// Path is relative to the repository's root, with slashes.
	Path string
	Size int64
	// Hash is in hex: the content's SHA-256, or else its git blob SHA-1, which
	// is all that the hub tells of a small file.
	Hash string
}

// IsRepo reports whether s has the form "owner/name".
func IsRepo(s string) bool { return repoPattern().MatchString(s) }

// Resolve turns a branch, tag or commit of repo into one commit, so that files
// fetched at different times belong together. It also lists the commit's files.
func (c *Client) Resolve(ctx context.Context, repo, revision string) (Snapshot, []string, error) {
	if !IsRepo(repo) {
		return Snapshot{}, nil, fmt.Errorf("%q is not a repository; use owner/name", repo)
	}
	var listing struct {
		SHA      string `json:"sha"`
		Siblings []struct {
			Path string `json:"rfilename"`
		} `json:"siblings"`
	}
	owner, name, _ := strings.Cut(repo, "/")
	address := c.url("api", "models", owner, name, "revision", revision)
	err := c.request(ctx, http.MethodGet, address, 0, func(resp *http.Response) error {
		body, err := io.ReadAll(io.LimitReader(resp.Body, maxListing))
		if err != nil {
			return fmt.Errorf("the connection to %s broke: %w", c.Host(), err)
		}
		if json.Unmarshal(body, &listing) != nil || !commitPattern().MatchString(listing.SHA) {
			return fmt.Errorf("%s did not answer like a Hugging Face hub; check HF_ENDPOINT and the proxy", c.Host())
		}
		return nil
	})
	if err != nil {
		return Snapshot{}, nil, fmt.Errorf("look up %s@%s: %w", repo, revision, err)
	}
	paths := make([]string, len(listing.Siblings))
	for i, sibling := range listing.Siblings {
		paths[i] = sibling.Path
	}
	return Snapshot{Repo: repo, Commit: listing.SHA}, paths, nil
}

// Stat asks for the size and hash of one file.
func (c *Client) Stat(ctx context.Context, snap Snapshot, path string) (File, error) {
	file := File{Path: path}
	err := c.request(ctx, http.MethodHead, c.fileURL(snap.Repo, snap.Commit, path), 0, func(resp *http.Response) error {
		tag := cmp.Or(resp.Header.Get("X-Linked-Etag"), resp.Header.Get("Etag"))
		file.Hash = strings.Trim(strings.TrimPrefix(tag, "W/"), `"`)
		var err error
		file.Size, err = strconv.ParseInt(cmp.Or(resp.Header.Get("X-Linked-Size"), resp.Header.Get("Content-Length")), 10, 64)
		if err != nil || file.Size < 0 || !hashPattern().MatchString(file.Hash) {
			return fmt.Errorf("%s gave no size and hash to check the file by; check HF_ENDPOINT and the proxy", c.Host())
		}
		return nil
	})
	if err != nil {
		return File{}, fmt.Errorf("look up %s of %s: %w", path, snap.Repo, err)
	}
	return file, nil
}

func (c *Client) fileURL(repo, revision, path string) string {
	owner, name, _ := strings.Cut(repo, "/")
	return c.url(append([]string{owner, name, "resolve", revision}, strings.Split(path, "/")...)...)
}
