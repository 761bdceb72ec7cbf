package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"
)

// A step is a shell script. One that is not always run is left out after a failure.
type step struct {
	script           string
	always, installs bool
}

// jobCmd is `job [-install] NAME`: it runs a job of the pipelines in examples/, in the current
// folder and with its cache in $WORK/cache. It runs the installation alone, or else all but that.
func jobCmd(ts *testscript.TestScript, negated bool, args []string) {
	installs := len(args) == 2 && args[0] == "-install"
	if len(args) != 1 && !installs {
		ts.Fatalf("usage: job [-install] NAME")
	}
	name := args[len(args)-1]
	t := world(ts).t
	moreJobs := reviewdogInstall.ReplaceAllString(readExample(t, "reviewdog-gitlab.yml"), "reviewdog -version")
	steps := gitLabSteps(ts, readExample(t, "gitlab.yml")+moreJobs, name)
	for _, file := range []string{"github-learn.yml", "github-review.yml", "reviewdog-github.yml"} {
		steps = append(steps, gitHubSteps(ts, readExample(t, file), name)...)
	}
	var failure error
	ran := false
	for _, s := range steps {
		if s.installs != installs || failure != nil && !s.always {
			continue
		}
		err := ts.Exec("bash", "-eo", "pipefail", "-c", "exec >>\"$WORK/job.log\" 2>&1\n"+s.script)
		failure, ran = cmp.Or(failure, err), true
	}
	if !ran {
		ts.Fatalf("the manual has no such steps")
	}
	log := ts.Getenv("WORK") + "/job.log"
	fmt.Fprint(ts.Stdout(), ts.ReadFile(log))
	ts.Check(os.Remove(log))
	if (failure != nil) != negated {
		ts.Fatalf("the job ended with %v", failure)
	}
}

func restoreCache(path string) string {
	return fmt.Sprintf(`[ ! -d "$WORK/cache" ] || cp -R "$WORK/cache" %s`, path)
}

func saveCache(path string) string {
	return fmt.Sprintf(`rm -rf "$WORK/cache"; cp -R %s "$WORK/cache"`, path)
}

// gitHubSteps takes the head of a pull request from $HEAD_SHA. The folder has its merge commit, as on GitHub.
func gitHubSteps(ts *testscript.TestScript, file, name string) (steps []step) {
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Name, Run, Uses, If string
				With                map[string]string
			}
		}
	}
	ts.Check(yaml.Unmarshal([]byte(file), &workflow))
	for _, s := range workflow.Jobs[name].Steps {
		switch action, _, _ := strings.Cut(s.Uses, "@"); action {
		case "actions/checkout":
			ref := strings.ReplaceAll(s.With["ref"], "${{ github.event.pull_request.head.sha }}", "$HEAD_SHA")
			s.Run = "git checkout --quiet " + ref
		case "actions/cache/restore":
			s.Run = restoreCache(s.With["path"])
		case "actions/cache/save":
			s.Run = saveCache(s.With["path"])
		case "actions/upload-artifact":
			s.Run = "cp " + s.With["path"] + ` "$WORK/artifact.ragrev"`
		}
		steps = append(steps, step{s.Run, s.If == "always()", s.Name == "Install"})
	}
	return steps
}

func gitLabSteps(ts *testscript.TestScript, file, name string) []step {
	var jobs map[string]struct {
		Extends   string
		Variables map[string]string
		Before    []string `yaml:"before_script"`
		Script    []string
		Cache     struct {
			Paths []string
			When  string
		}
	}
	ts.Check(yaml.Unmarshal([]byte(file), &jobs))
	job, ok := jobs[name]
	if !ok {
		return nil
	}
	script := job.Script
	for variable, value := range jobs[job.Extends].Variables {
		script = append([]string{fmt.Sprintf("%s=%q", variable, value)}, script...)
	}
	steps := []step{{script: strings.Join(jobs[job.Extends].Before, "\n"), installs: true}}
	for _, path := range job.Cache.Paths {
		steps = append(steps, step{script: restoreCache(path)})
	}
	steps = append(steps, step{script: strings.Join(script, "\n")})
	for _, path := range job.Cache.Paths {
		steps = append(steps, step{script: saveCache(path), always: job.Cache.When == "always"})
	}
	return steps
}

// registryCmd is `registry`: it serves GitLab's generic packages for one file, and sets the variables that lead there.
func registryCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 0 {
		ts.Fatalf("usage: registry")
	}
	const token = "job-token"
	var file atomic.Pointer[[]byte]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, given, _ := r.BasicAuth(); {
		case given != token:
			w.WriteHeader(http.StatusUnauthorized)
		case !strings.HasPrefix(r.URL.Path, "/projects/7/packages/generic/"):
			w.WriteHeader(http.StatusBadRequest)
		case r.Method == http.MethodPut:
			data, _ := io.ReadAll(r.Body) // a cut file fails the review
			file.Store(&data)
		case file.Load() == nil:
			w.WriteHeader(http.StatusNotFound)
		default:
			_, _ = w.Write(*file.Load())
		}
	}))
	ts.Defer(server.Close)
	ts.Setenv("CI_API_V4_URL", server.URL)
	ts.Setenv("CI_PROJECT_ID", "7")
	ts.Setenv("CI_JOB_TOKEN", token)
}
