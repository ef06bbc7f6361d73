# Defines lusine::lusine, the shared library, and lusine::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/lusine-targets.cmake)
