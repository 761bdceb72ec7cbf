# .gitlab-ci.yml, after the jobs in gitlab.yml
# Posts findings and their fixes on a merge request's lines.
# Add a masked variable REVIEWDOG_GITLAB_API_TOKEN, with the scope api.
ragrev-comments:
  extends: .ragrev
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  script:
    - go install github.com/reviewdog/reviewdog/cmd/reviewdog@v0.20.3
    - |
      status=$(curl --location --user "gitlab-ci-token:$CI_JOB_TOKEN" --output memory.ragrev --write-out '%{http_code}' "$MEMORY_URL")
      case $status in
        200) ragrev-lsp learn --no-embed memory.ragrev ;;
        404) echo "No memory has been published yet." ;;
        *) echo "The package registry answered $status."; exit 1 ;;
      esac
    - export CI_COMMIT=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA} # with merged results, the pipeline's is a merge commit
    - ragrev-lsp review --diff "$CI_MERGE_REQUEST_DIFF_BASE_SHA..$CI_COMMIT" --format rdjson --fail-level none > ragrev.json
    # The filter keeps a finding on a line that did not change, such as an import that the change left unused.
    - reviewdog -f=rdjson -name=ragrev -reporter=gitlab-mr-discussion -filter-mode=file < ragrev.json
