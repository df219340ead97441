- id: headwater-check
  name: Headwater check
  description: Refuses a commit whose SQL or Python changes would break something downstream.
  language: python
  entry: headwater check --base HEAD --tracked
  args: ["."]
  pass_filenames: false
  always_run: true  # pre-commit lists no deleted file, and a deletion can break too
  require_serial: true
