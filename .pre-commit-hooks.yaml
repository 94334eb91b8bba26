- id: verify
  name: verify
  description: Runs the checks of checks.toml that the commit touches, and reuses fresh passes.
  entry: verify hook pre-commit
  # A verify that pre-commit built for itself could not reuse the installed one's results.
  language: system
  pass_filenames: false
  always_run: true
  # Or the warnings of a run that passed would be hidden.
  verbose: true
