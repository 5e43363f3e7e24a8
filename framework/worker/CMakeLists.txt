# The process that runs plugins. It lies beside the library, and every program that uses the
# library gets it built.
add_executable(brood_worker main.cpp)
target_link_libraries(brood_worker PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(brood_worker PROPERTIES
  OUTPUT_NAME brood-worker RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(brood brood_worker)
install(TARGETS brood_worker RUNTIME DESTINATION lib)
