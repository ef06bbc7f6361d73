cmake_minimum_required(VERSION 3.21)

file(STRINGS include/lusine/base.h version_line REGEX "define LU_VERSION")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(lusine VERSION ${version} DESCRIPTION "Moves orientations through time" LANGUAGES C CXX)

option(LUSINE_PYTHON "Build the Python extension module" OFF)
option(LUSINE_TESTS "Build the C tests" OFF)
option(LUSINE_AVX512 "Compile the laws for AVX-512 as well as AVX2, on x86-64" ON)
option(LUSINE_WERROR "Treat warnings as errors" OFF)
set(LUSINE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(cmake/flags.cmake)
find_package(Threads REQUIRED)

set(LUSINE_GENERATED ${PROJECT_BINARY_DIR}/generated)
include_directories(include src ${LUSINE_GENERATED})

# Sets `result` to the sources in the named folders of src/.
function(lusine_sources result)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE c_patterns)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE cpp_patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${c_patterns} ${cpp_patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# The compiler comes first, with the text of the laws inside it.
file(GLOB_RECURSE LUSINE_LAW_FILES CONFIGURE_DEPENDS laws/*.trait)
file(CONFIGURE OUTPUT ${LUSINE_GENERATED}/law_files.txt CONTENT "${LUSINE_LAW_FILES}")
add_custom_command(
  OUTPUT ${LUSINE_GENERATED}/library_sources.c
  COMMAND ${CMAKE_COMMAND} -DLAWS=${PROJECT_SOURCE_DIR}/laws
          -DOUTPUT=${LUSINE_GENERATED}/library_sources.c -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS cmake/embed.cmake ${LUSINE_GENERATED}/law_files.txt ${LUSINE_LAW_FILES}
  COMMENT "Embedding the text of the laws")
lusine_sources(compiler_sources base compiler backend)
add_library(lusine_compiler_objects OBJECT ${compiler_sources}
            ${LUSINE_GENERATED}/library_sources.c)
add_library(lusine_compiler STATIC $<TARGET_OBJECTS:lusine_compiler_objects>)
target_link_libraries(lusine_compiler PUBLIC Threads::Threads m)

# It turns the laws into C. This sets LUSINE_LAW_SOURCES, and the target lusine_laws makes them.
include(cmake/laws.cmake)

# Each source is compiled once, for both libraries, the command and the extension module.
lusine_sources(library_sources kernel rotation runtime motion formats)
add_library(lusine_objects OBJECT ${library_sources} ${LUSINE_LAW_SOURCES})
add_dependencies(lusine_objects lusine_laws)
set(objects $<TARGET_OBJECTS:lusine_compiler_objects> $<TARGET_OBJECTS:lusine_objects>)

add_library(lusine_static STATIC ${objects})
add_library(lusine_shared SHARED ${objects})
set_target_properties(lusine_static lusine_shared PROPERTIES OUTPUT_NAME lusine)
set_target_properties(lusine_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_libraries(lusine_static PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})
# Users of <lusine/inline.h> call libm themselves.
target_link_libraries(lusine_shared PUBLIC m PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # The pool's threads outlive any dlclose, so their code must too.
  target_link_options(lusine_shared PRIVATE LINKER:-z,nodelete)
  # The C++ library's templates ignore hidden visibility.
  file(CONFIGURE OUTPUT exports.map CONTENT "{ global: lu_*; local: *; };")
  target_link_options(lusine_shared PRIVATE
                      LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map)
  # For a project that has not enabled C++.
  target_link_libraries(lusine_static INTERFACE $<INSTALL_INTERFACE:stdc++>)
endif()

lusine_sources(command_sources cli)
add_executable(lusine ${command_sources})
target_link_libraries(lusine PRIVATE lusine_static)

if(LUSINE_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
  lusine_sources(module_sources python)
  Python_add_library(_lusine MODULE WITH_SOABI ${module_sources})
  target_link_libraries(_lusine PRIVATE lusine_static Python::NumPy)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    # A process may hold another copy of the library, which must not stand in for this one.
    target_link_options(_lusine PRIVATE LINKER:--exclude-libs,ALL)
  endif()
  set(LUSINE_MODULE_DIR ${PROJECT_BINARY_DIR} CACHE PATH "Where the extension module is put")
  set_target_properties(_lusine PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${LUSINE_MODULE_DIR})
endif()

include(cmake/install.cmake)

if(LUSINE_TESTS)
  enable_testing()
  include(tests/c/tests.cmake)
endif()
