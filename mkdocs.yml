# `make site` builds the manual in build/site.
site_name: mere
site_description: Reservoir computing in C
site_dir: build/site
use_directory_urls: false
strict: true
validation:
  omitted_files: warn
  anchors: warn
hooks: [scripts/site_pages.py]
theme: readthedocs
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_source: false
            show_bases: false
            inherited_members: true
            filters: ["!^_"]
            merge_init_into_class: true

nav:
  - index.md
  - Recipes:
      - recipes/one-series.md
      - recipes/many-series.md
      - recipes/known-inputs.md
      - recipes/sensor-windows.md
      - recipes/spoken-words.md
      - recipes/spike-trains.md
      - recipes/chip.md
      - recipes/chaos.md
      - recipes/field.md
      - recipes/modifiers.md
      - recipes/physical.md
  - Reference:
      - terms.md
      - command.md
      - python.md
      - c.md
      - migrating.md
      - forecasting.md
      - classification.md
      - models.md
      - weights.md
      - fitting.md
      - readouts.md
      - dynamics.md
      - tuning.md
      - finetuning.md
      - shrinking.md
      - coarse-graining.md
      - export.md
      - spiking.md
      - spires.md
      - conceptors.md
      - datasets.md
      - formats.md
      - CHANGELOG.md
  - From the source:
      - reference/commands.md
      - reference/options.md
      - reference/python.md
      - reference/c.md
  - Internals:
      - benchmarks.md
      - architecture.md
