include(cmake/layers.cmake)

add_library(brood SHARED)
add_library(brood::brood ALIAS brood)
target_compile_features(brood PUBLIC cxx_std_20)
target_include_directories(brood PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                        $<INSTALL_INTERFACE:include>)
target_link_libraries(brood
  PUBLIC nlohmann_json::nlohmann_json
  PRIVATE Boost::headers Boost::filesystem fmt::fmt Iconv::Iconv PkgConfig::highway PkgConfig::utf8proc
          PkgConfig::xxhash TBB::tbb
          tomlplusplus::tomlplusplus ZLIB::ZLIB ${CMAKE_DL_LIBS})
# The build folder mirrors an installation (bin/, lib/, include/), so one rule finds both.
set_target_properties(brood PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set_source_files_properties(brood/system/machine.cpp PROPERTIES
                            COMPILE_DEFINITIONS BROOD_VERSION="${PROJECT_VERSION}")

# Parsing these again for every source would take a third of the build.
set(precompiled <algorithm> <array> <atomic> <chrono> <cmath> <filesystem> <functional> <map> <memory>
                <mutex> <optional> <set> <span> <variant> <fmt/format.h> <nlohmann/json.hpp>)
target_precompile_headers(brood PRIVATE ${precompiled})

include(cmake/plugins.cmake)
include(cmake/onnx.cmake)

# Each layer, and the layers whose headers it may include.
brood_layer(core)
brood_layer(system core)
brood_layer(sdk core)
brood_layer(records core sdk)
brood_layer(statistics)
brood_layer(network core)
brood_layer(data core system)
brood_layer(model core system records network data)
brood_layer(problems core system sdk network data)
brood_layer(backends core sdk problems)
brood_layer(architectures core sdk)
brood_layer(operators core sdk)
brood_layer(trainers core sdk)
brood_layer(run core system sdk records network model problems backends)
brood_layer(plugins core system sdk problems trainers run)
brood_layer(store core system records statistics)
brood_layer(jobs core system sdk records model run plugins store)
brood_layer(sweep core system sdk records statistics model run plugins store jobs)
brood_layer(report core system records statistics store)
brood_finish_layers()

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER commands EXCLUDE REGEX "/main\\.cpp$")
# The Python package has the commands too.
add_library(brood_commands OBJECT ${commands})
target_link_libraries(brood_commands PUBLIC brood Boost::program_options fmt::fmt)
target_precompile_headers(brood_commands PRIVATE ${precompiled} <boost/program_options.hpp>)
add_executable(brood_program cli/main.cpp)
target_link_libraries(brood_program PRIVATE brood_commands)
set_target_properties(brood_program PROPERTIES
  OUTPUT_NAME brood RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_subdirectory(worker)
add_subdirectory(mpi)
if(BROOD_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/install.cmake)
