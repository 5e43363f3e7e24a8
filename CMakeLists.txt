cmake_minimum_required(VERSION 3.22)
# pip has no other way to get the C++ libraries. It would hide the prompt of sudo.
if(SKBUILD AND NOT DEFINED ENV{CONDA_PREFIX})
  execute_process(COMMAND ${CMAKE_COMMAND} -E env BROOD_NO_SUDO=1
                          bash ${CMAKE_CURRENT_LIST_DIR}/scripts/install-dependencies python3-dev)
endif()
project(brood VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Train neural networks with genetic algorithms")

option(BROOD_PYTHON "Build the Python package's module, as pip does" OFF)
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  set(BROOD_PYTHON ON)
  option(BROOD_TESTS "Build the tests and benchmarks" OFF)
  unset(SKBUILD CACHE)  # so that scripts/build-wheel can share a build folder
endif()
option(BROOD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(BROOD_WERROR "Treat compiler warnings as errors" OFF)
option(BROOD_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

# Fusing a * b + c wherever the compiler likes would make results differ between machines.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                    -fno-math-errno -fno-semantic-interposition -fvisibility-inlines-hidden)
# A project that embeds brood and names no build type still gets an optimised library.
set(optimised $<OR:$<CONFIG:Release>,$<CONFIG:>>)
add_compile_options($<${optimised}:-O2>)
# GCC 12 reports overlapping copies inside std::string that cannot happen (its bug 105329), and
# overflows too once the standard headers are precompiled.
add_compile_options(
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-stringop-overflow;-Wno-stringop-overread>")
if(BROOD_WERROR)
  add_compile_options(-Werror)
endif()
if(BROOD_SANITIZE)
  # Without any optimisation the vector kernels are too slow for the tests.
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS filesystem program_options)
find_package(fmt REQUIRED CONFIG)
find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED CONFIG)
find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED CONFIG)
find_package(tomlplusplus REQUIRED CONFIG)
find_package(ZLIB REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy-contrib libhwy)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

add_subdirectory(framework)
if(BROOD_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
