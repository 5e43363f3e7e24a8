find_package(Catch2 REQUIRED CONFIG)

if(Catch2_VERSION VERSION_LESS 3)
  file(CONFIGURE OUTPUT catch_main.cpp CONTENT
       "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
  add_library(catch_main STATIC ${CMAKE_CURRENT_BINARY_DIR}/catch_main.cpp)
  target_compile_options(catch_main PRIVATE -O0)
  target_link_libraries(catch_main PUBLIC Catch2::Catch2)
else()
  add_library(catch_main ALIAS Catch2::Catch2WithMain)
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC brood catch_main fmt::fmt Boost::headers ZLIB::ZLIB)
# The work is in the library, so optimising the tests themselves only slows the build.
# With -fPIC, the programs can share this library's precompiled headers.
target_compile_options(test_support PUBLIC -O0 -fPIC)
target_precompile_headers(test_support PRIVATE support/catch.hpp <filesystem> <fmt/format.h>
                                               <nlohmann/json.hpp>)
target_compile_definitions(test_support PUBLIC BROOD_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                  BROOD_PROGRAM="$<TARGET_FILE:brood_program>")
add_dependencies(test_support brood_program)

# One program, test_FOLDER, for each folder that holds *_test.cpp files.
add_custom_target(tests)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  if(NOT TARGET test_${folder})
    add_executable(test_${folder})
    target_link_libraries(test_${folder} PRIVATE test_support)
    target_precompile_headers(test_${folder} REUSE_FROM test_support)
    add_dependencies(tests test_${folder})
    add_test(NAME ${folder} COMMAND test_${folder})
  endif()
  target_sources(test_${folder} PRIVATE ${source})
endforeach()
target_sources(test_operators PRIVATE operators/stage.cpp)
target_sources(test_report PRIVATE report/records.cpp)
target_link_libraries(test_core PRIVATE TBB::tbb)
