# Each test_*.c is one program. It runs in the build folder, and LU_SOURCE_DIR names the checkout.

file(GLOB test_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/test_*.c)
add_custom_target(c_tests)
foreach(source IN LISTS test_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_compile_definitions(${name} PRIVATE LU_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                             LU_C_COMPILER="${CMAKE_C_COMPILER}")
  target_link_libraries(${name} PRIVATE lusine_static)
  add_dependencies(c_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_property(TEST ${name} PROPERTY ENVIRONMENT LUSINE_CACHE=${PROJECT_BINARY_DIR}/cache
                                                 CC=${CMAKE_C_COMPILER})
endforeach()

foreach(function malloc calloc realloc aligned_alloc free)
  target_link_options(test_allocation PRIVATE LINKER:--wrap=${function})
endforeach()
