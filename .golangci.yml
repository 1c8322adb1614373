version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, intrange, misspell, modernize, revive, unconvert]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
