# .github/workflows/ragrev-comments.yml
# Posts findings and their fixes on a pull request's lines. The memory comes from the workflow in github-learn.yml.
# A pull request from a fork has a token that cannot write, so reviewdog makes annotations for it instead.
name: Comment
on: pull_request
permissions:
  contents: read
  pull-requests: write
env:
  RAGREV_REPOSITORY: https://git.example.com/tools/ragrev-lsp.git
  RAGREV_REF: main
jobs:
  comments:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Install
        run: |
          source=$(mktemp -d)
          git clone --depth 1 --branch "$RAGREV_REF" "$RAGREV_REPOSITORY" "$source"
          go install -C "$source" ./cmd/ragrev-lsp
          go install github.com/reviewdog/reviewdog/cmd/reviewdog@v0.20.3
      - uses: actions/cache/restore@v4
        with:
          path: .git/ragrev
          key: ragrev-store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ragrev-store-
      # The filter keeps a finding on a line that did not change, such as an import that the change left unused.
      - run: |
          report=$(mktemp)
          ragrev-lsp review --diff "origin/$GITHUB_BASE_REF...HEAD" --format rdjson --fail-level none > "$report"
          reviewdog -f=rdjson -name=ragrev -reporter=github-pr-review -filter-mode=file < "$report"
        env:
          REVIEWDOG_GITHUB_API_TOKEN: ${{ github.token }}
