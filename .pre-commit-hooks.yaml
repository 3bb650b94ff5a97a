- id: mlird-check
  name: mlird check
  description: Reports the errors in MLIR and Toy files.
  entry: mlird check
  language: python
  files: \.(mlir|ttir|ttgir|toy)$
  # mlird uses every core itself, and imports a project's dialects once for each run.
  require_serial: true

- id: mlird-format
  name: mlird format
  description: Indents MLIR and Toy files.
  entry: mlird format
  language: python
  files: \.(mlir|ttir|ttgir|toy)$
  require_serial: true
