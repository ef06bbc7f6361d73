# Turns the marked laws into C. Sets LUSINE_LAW_SOURCES, which the target lusine_laws makes.

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(law_isas avx2)
  if(LUSINE_AVX512)
    list(APPEND law_isas avx512)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(law_isas neon)
endif()

set(avx2_flags -mavx2 -mfma)
set(avx512_flags -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma)

# Optimising vector code that is checked for undefined behaviour takes five times as long.
if(LUSINE_SANITIZE MATCHES undefined)
  foreach(isa IN LISTS law_isas)
    list(APPEND ${isa}_flags -O0)
  endforeach()
endif()

set(law_folder ${LUSINE_GENERATED}/laws)
file(MAKE_DIRECTORY ${law_folder} ${LUSINE_GENERATED}/lusine)
set(LUSINE_LAW_SOURCES ${law_folder}/kernels.list.c)

# The generated code is already unrolled and vectorised, so -O3 would only take longer.
macro(lusine_add_law_source file)
  list(APPEND LUSINE_LAW_SOURCES ${law_folder}/${file})
  set_property(SOURCE ${law_folder}/${file} PROPERTY COMPILE_OPTIONS -O2 -g0 ${ARGN})
endmacro()

# Each marked law has one file of scalar code, and one for each instruction set and precision.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${LUSINE_LAW_FILES})
foreach(law_file IN LISTS LUSINE_LAW_FILES)
  file(STRINGS ${law_file} marks REGEX "^// ?@(public|kernel) ")
  foreach(mark IN LISTS marks)
    string(REGEX MATCH "@(public|kernel) ([A-Za-z0-9_]+)" mark "${mark}")
    if(CMAKE_MATCH_1 STREQUAL "public")
      lusine_add_law_source(${CMAKE_MATCH_2}.c)
    else()
      # These are long, and their scalar code sees only a batch's last few items.
      lusine_add_law_source(${CMAKE_MATCH_2}.c -O1)
    endif()
    foreach(isa IN LISTS law_isas)
      lusine_add_law_source(${CMAKE_MATCH_2}.${isa}.c ${${isa}_flags})
      if(CMAKE_MATCH_1 STREQUAL "public")
        lusine_add_law_source(${CMAKE_MATCH_2}.${isa}_f.c ${${isa}_flags})
      endif()
    endforeach()
  endforeach()
endforeach()

# In a cross build, CMake runs this under CMAKE_CROSSCOMPILING_EMULATOR.
lusine_sources(generator_sources generate)
add_executable(lusine_generate ${generator_sources})
target_link_libraries(lusine_generate PRIVATE lusine_compiler)

add_custom_command(
  OUTPUT ${law_folder}/stamp
  BYPRODUCTS ${LUSINE_LAW_SOURCES} ${law_folder}/kernels.h ${LUSINE_GENERATED}/lusine/laws.h
             ${LUSINE_GENERATED}/lusine/inline.h
  COMMAND lusine_generate ${LUSINE_GENERATED} ${law_isas}
  COMMAND ${CMAKE_COMMAND} -E touch ${law_folder}/stamp
  DEPENDS lusine_generate
  COMMENT "Turning the laws into C"
  VERBATIM)
add_custom_target(lusine_laws DEPENDS ${law_folder}/stamp)
