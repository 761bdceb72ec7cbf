version: "2"

run:
  build-tags: [cuda, pins, smoke]

linters:
  default: standard
  enable:
    - errorlint
    - misspell # with no locale, both British and American spellings pass
    - revive
    - unconvert
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
  exclusions:
    rules:
      - linters: [errcheck]
        text: 'Error return value of `(.*\.Close|fmt\.Fprint(f|ln)?)` is not checked'

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
