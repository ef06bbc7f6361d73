# How everything is compiled.

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno)

# Only the laws place fused multiply-adds, so that every processor gives the same bits.
add_compile_options(-ffp-contract=off)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_compile_options(-fno-semantic-interposition)
endif()

if(NOT LUSINE_AVX512)
  add_compile_definitions(LU_WITHOUT_AVX512)
endif()

if(LUSINE_WERROR)
  add_compile_options(-Werror)
endif()

if(LUSINE_SANITIZE)
  add_compile_options(-fsanitize=${LUSINE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LUSINE_SANITIZE})
endif()
