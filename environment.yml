# conda env create -f environment.yml && conda activate atl && tools/test
name: atl
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The library
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - eigen
  - libboost-headers
  - libboost-devel
  # The command
  - pkg-config
  - cli11
  - fmt
  - librdkit-dev
  - libutf8proc
  - libzip
  - nlohmann_json
  - pugixml
  - tomlplusplus
  - zlib
  # Tests, benchmarks and lint
  - catch2
  - benchmark
  - openmpi
  - clang-format=19
  - clang-tools=19
  - ruff=0.16
  - mypy=1.20
  - numpy
