site_name: Lusine
site_description: Moves orientations through time
site_dir: build/site
use_directory_urls: false # So that the site also opens from the disk.

theme:
  name: material
  font: false
  palette:
    primary: blue grey
  features:
    - content.code.copy
    - navigation.sections
    - toc.integrate # Leaves room for lines of 100 characters.

hooks:
  - tools/proofs.py

markdown_extensions:
  - pymdownx.highlight:
      extend_pygments_lang:
        - { name: trait, lang: cpp }
  - pymdownx.snippets:
      check_paths: true
  - pymdownx.superfences
  - toc:
      permalink: true

validation:
  omitted_files: warn
  anchors: warn

nav:
  - Overview: index.md
  - Starting:
      - install.md
      - tutorial.md
      - conventions.md
      - equivalents.md
  - Using:
      - rotations.md
      - splines.md
      - series.md
      - command.md
      - files.md
      - plots.md
      - c-api.md
  - Writing laws:
      - language.md
      - programs.md
  - Figures:
      - performance.md
      - accuracy.md
      - numerics.md
      - limits.md
  - Proofs:
      - laws/index.md
      - laws/step.md
      - laws/rotate.md
      - laws/slerp.md
      - laws/angle.md
      - laws/algebra.md
      - laws/exponential.md
      - laws/rotvec.md
      - laws/matrix.md
      - laws/euler.md
      - laws/mean.md
      - laws/random.md
      - laws/spline-arcs.md
      - laws/spline-cubic.md
      - laws/min-torque.md
      - laws/magnus.md
  - architecture.md
