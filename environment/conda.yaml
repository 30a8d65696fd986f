name: mirrorhead
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - numpy=1.26
  - gz-sim=10.1
  - gz-transport-python=15
  - gz-msgs-python=12
  - mesalib=26
  - cmake=3.31
  - ninja
  - c-compiler
  - cxx-compiler
  - actionlint=1.7
  - shellcheck=0.11
