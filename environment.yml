# Everything that builds and runs brood without root; docs/install.md has the commands.
# The compiler stays in the environment, because brood compiles .cpp plugins as it runs.
name: brood
channels:
  - conda-forge
  - nodefaults
dependencies:
  - benchmark
  - c-compiler
  - catch2
  - cmake
  - cxx-compiler
  - fmt
  - libiconv
  - gnuplot
  - libboost-devel
  - libhwy
  - ninja
  - libutf8proc
  - nlohmann_json
  - pip
  - pkg-config
  - python>=3.11
  - tbb-devel
  - tomlplusplus
  - xxhash
  - zlib
