repos:
  - repo: https://example.com/shapegate.git
    rev: main  # `pre-commit autoupdate` pins it
    hooks:
      - id: shapegate
        args: [--fail-on, warning]
