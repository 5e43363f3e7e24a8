# The installation, its CMake package and its Debian package. Everything in it finds everything else
# by relative paths, so the library's folder is lib/ on every system and a prefix can be moved.
include(CMakePackageConfigHelpers)

# No release promises its binary interface to the next, so each has a library name of its own.
set_target_properties(brood PROPERTIES SOVERSION ${PROJECT_VERSION} INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(brood_program PROPERTIES EXPORT_NAME program INSTALL_RPATH $ORIGIN/../lib
                                               INSTALL_RPATH_USE_LINK_PATH ON)
add_executable(brood::program ALIAS brood_program)
# Users' own components must round as the built-in ones do.
target_compile_options(brood INTERFACE -ffp-contract=off)

# A wheel cannot hold a symbolic link, and would get a second copy of the library.
if(BROOD_PYTHON)
  set(no_link NAMELINK_SKIP)
endif()
install(TARGETS brood brood_program EXPORT brood RUNTIME DESTINATION bin
        LIBRARY DESTINATION lib ${no_link})
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/brood DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scripts/slurm DESTINATION share/brood)
install(DIRECTORY scaffolds ${PROJECT_SOURCE_DIR}/experiments DESTINATION share/brood
        USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/brood)
foreach(file README.md CHANGELOG.md CITATION.cff LICENSE)
  install(FILES ${PROJECT_SOURCE_DIR}/${file} DESTINATION share/doc/brood)
endforeach()

install(EXPORT brood NAMESPACE brood:: FILE brood-targets.cmake DESTINATION lib/cmake/brood)
# Source code that was written for an earlier release still builds.
write_basic_package_version_file(brood-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/brood-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/brood-config-version.cmake
        DESTINATION lib/cmake/brood)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The brood authors")
  set(CPACK_PACKAGE_DESCRIPTION
      "Runs parameter sweeps, loads your own operators from C++ files, and writes reports.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Beside the shared libraries: the compiler for plugins, figures, and the CMake package's header.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ (>= 4:12), gnuplot-nox | gnuplot, nlohmann-json3-dev")
  include(CPack)
endif()
