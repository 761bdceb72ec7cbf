# A finding is advice and passes, and pre-commit shows a passing hook's output only if it is verbose.
- id: ragrev
  name: ragrev
  description: Shows what past code reviews would say of the staged Java. Built from source, with a C compiler.
  language: golang
  entry: ragrev-lsp review --staged --quiet
  types: [java]
  pass_filenames: false
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"

- id: ragrev-system
  name: ragrev
  description: The same, with the ragrev-lsp that is on the PATH.
  language: system
  entry: ragrev-lsp review --staged --quiet
  types: [java]
  pass_filenames: false
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
