version: "2"
linters:
  default: standard
  enable: [errorlint, unconvert]
  settings:
    staticcheck:
      # ST1005 wants lower-case errors, but the tools copy GNU's wording.
      checks: [all, -ST1005, -QF1001, -QF1008]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
