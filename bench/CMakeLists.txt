find_package(benchmark REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
add_executable(brood_bench main.cpp ${sources})
target_link_libraries(brood_bench PRIVATE brood benchmark::benchmark fmt::fmt PkgConfig::highway)
target_include_directories(brood_bench PRIVATE .)  # Highway includes a kernel's file again
set_source_files_properties(training_bench.cpp PROPERTIES
                            COMPILE_DEFINITIONS BROOD_SHAPES="${CMAKE_CURRENT_SOURCE_DIR}/shapes/shapes.json")
set_target_properties(brood_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
