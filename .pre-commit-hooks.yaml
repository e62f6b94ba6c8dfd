- id: derive
  name: derive check
  description: Check the mathematics in notes.
  entry: derive check --force-exclude
  language: python
  files: (?i)\.(md|markdown|qmd|rmd|tex|ipynb)$
  # Derive spreads the files over the cores itself.
  require_serial: true
