# A script that writes OUTPUT, a C file with the text of every law below the folder LAWS.

file(GLOB_RECURSE names RELATIVE ${LAWS} ${LAWS}/*.trait)
list(LENGTH names count)

set(entries "")
foreach(name IN LISTS names)
  file(SIZE ${LAWS}/${name} length)
  file(READ ${LAWS}/${name} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
  string(APPEND entries "    {\"${name}\", \"${escaped}\", ${length}},\n")
endforeach()

file(WRITE ${OUTPUT} "// Generated from laws/ by cmake/embed.cmake.
#include \"compiler/compiler.h\"

const lu_source lu_library_sources[] = {
${entries}};
const int lu_library_source_count = ${count};
")
