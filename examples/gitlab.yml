# .gitlab-ci.yml
.ragrev:
  image: golang:1.26
  variables:
    RAGREV_REPOSITORY: https://git.example.com/tools/ragrev-lsp.git
    RAGREV_REF: main
    MEMORY_URL: $CI_API_V4_URL/projects/$CI_PROJECT_ID/packages/generic/ragrev-memory/1.0.0/memory.ragrev
  before_script:
    - |
      source=$(mktemp -d)
      git clone --depth 1 --branch "$RAGREV_REF" "$RAGREV_REPOSITORY" "$source"
      go install -C "$source" ./cmd/ragrev-lsp

ragrev-learn:
  extends: .ragrev
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  timeout: 1h
  variables:
    GIT_DEPTH: 0
  cache:
    key: ragrev-store
    paths: [.ragrev-store]
    when: always
  script:
    - timeout 45m ragrev-lsp learn --store .ragrev-store --no-embed "$CI_PROJECT_URL" || failed=true
    - ragrev-lsp export --store .ragrev-store --format json memory.ragrev > export.json
    - | # an empty memory does not replace the last one
      grep --quiet '"threads": 0' export.json ||
        curl --fail --user "gitlab-ci-token:$CI_JOB_TOKEN" --upload-file memory.ragrev "$MEMORY_URL"
    - test -z "$failed"

ragrev-review:
  extends: .ragrev
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  script:
    - |
      status=$(curl --location --user "gitlab-ci-token:$CI_JOB_TOKEN" --output memory.ragrev --write-out '%{http_code}' "$MEMORY_URL")
      case $status in
        200) ragrev-lsp learn --no-embed memory.ragrev ;;
        404) echo "No memory has been published yet." ;;
        *) echo "The package registry answered $status."; exit 1 ;;
      esac
    - head=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-HEAD} # with merged results, HEAD is a merge commit
    - ragrev-lsp review --diff "$CI_MERGE_REQUEST_DIFF_BASE_SHA..$head" --format gitlab > code-quality.json
  artifacts:
    when: always
    reports:
      codequality: code-quality.json

ragrev-target:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_STRATEGY: none
  script:
    - echo '[]' > code-quality.json
  artifacts:
    reports:
      codequality: code-quality.json
