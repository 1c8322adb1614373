version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, intrange, misspell, modernize, revive, unconvert]
  settings:
    misspell:
      ignore-rules: [teh] # the manual fixes typos
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
