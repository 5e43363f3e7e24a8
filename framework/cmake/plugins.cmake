# What the library needs to compile plugins at run time: its headers beside it, and the compiler and
# the flags that the built-in components are compiled with.

# The headers that the manual names. They and what they include are all that is installed, and all
# that a plugin's stamp covers.
set(documented_headers
  jobs/serve.hpp
  plugin.hpp
  plugins/check.hpp
  plugins/loader.hpp
  run/run.hpp
  run/search.hpp
  sdk/registry.hpp
  store/results.hpp
  sweep/sweep.hpp
  trainers/evolution.hpp
  trainers/strategies/sampling_search.hpp)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS brood/*.hpp)
add_custom_command(OUTPUT headers.mirrored VERBATIM
  BYPRODUCTS ${PROJECT_BINARY_DIR}/include/brood/sdk/headers_hash.hpp
  DEPENDS ${headers} ${CMAKE_CURRENT_LIST_DIR}/mirror_headers.cmake
  COMMAND ${CMAKE_COMMAND} -Dsource=${CMAKE_CURRENT_SOURCE_DIR}/brood -Dversion=${PROJECT_VERSION}
          -Dmirror=${PROJECT_BINARY_DIR}/include/brood "-Ddocumented=${documented_headers}"
          -P ${CMAKE_CURRENT_LIST_DIR}/mirror_headers.cmake
  COMMAND ${CMAKE_COMMAND} -E touch headers.mirrored
  COMMENT "Copying the headers")
target_sources(brood PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/headers.mirrored)
target_include_directories(brood PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)

set_source_files_properties(brood/plugins/compiler.cpp PROPERTIES COMPILE_DEFINITIONS
  "BROOD_CXX=\"${CMAKE_CXX_COMPILER}\";BROOD_CXX_BUILD=\"${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_SYSTEM_PROCESSOR}\"")

# The templates of `brood new`.
file(GLOB scaffolds CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} scaffolds/*)
foreach(file IN LISTS scaffolds)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/brood/${file} COPYONLY)
endforeach()
