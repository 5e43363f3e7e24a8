# brood_layer(NAME ALLOWED...) adds the sources under brood/NAME to the library, and makes the
# build fail if one of them includes a layer that is not among ALLOWED.
#
# A source that uses BROOD_PLUGIN is a built-in component: its entry point gets a name of its own,
# and the generated add_builtins() calls it. The same file compiles as a plugin unchanged.
function(brood_layer name)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
       brood/${name}/*.cpp brood/${name}/*.hpp)
  target_sources(brood PRIVATE ${files})

  foreach(file IN LISTS files)
    file(STRINGS ${file} registers REGEX "^BROOD_PLUGIN\\(")
    if(registers AND file MATCHES "\\.cpp$")
      string(MAKE_C_IDENTIFIER "add_${file}" entry)
      set_property(SOURCE ${file} APPEND PROPERTY COMPILE_DEFINITIONS BROOD_BUILTIN=${entry})
      set_property(SOURCE ${file} APPEND PROPERTY COMPILE_OPTIONS $<${optimised}:-O3>)
      set_property(GLOBAL APPEND PROPERTY brood_builtins ${entry})
    endif()
  endforeach()

  string(JOIN "|" allowed ${name} ${ARGN})
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${name}.includes)
  add_custom_command(OUTPUT ${stamp} DEPENDS ${files} VERBATIM
    COMMAND ${CMAKE_COMMAND} -Dlayer=${CMAKE_CURRENT_SOURCE_DIR}/brood/${name} -Dallowed=${allowed}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    COMMENT "Checking the includes of ${name}")
  target_sources(brood PRIVATE ${stamp})
endfunction()

function(brood_finish_layers)
  get_property(entries GLOBAL PROPERTY brood_builtins)
  foreach(entry IN LISTS entries)
    string(APPEND declarations "void ${entry}(brood::Registry&);\n")
    string(APPEND calls "  ${entry}(builtins);\n")
  endforeach()
  file(CONFIGURE OUTPUT builtins.cpp @ONLY CONTENT [[
#include "brood/sdk/registry.hpp"

@declarations@
void brood::add_builtins(Registry& registry) {
  Registry builtins;
@calls@  for (Registry::Entry entry : builtins.entries()) {
    entry.user_code = false;
    registry.add(std::move(entry));
  }
}
]])
  target_sources(brood PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/builtins.cpp)
endfunction()
