# What a wheel holds, and what `cmake --install` puts in place for C and C++.

if(SKBUILD)
  install(TARGETS _lusine DESTINATION lusine COMPONENT python)
  install(TARGETS lusine DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set_target_properties(lusine_shared PROPERTIES EXPORT_NAME lusine)
set_target_properties(lusine_static PROPERTIES EXPORT_NAME static)
install(TARGETS lusine)
install(TARGETS lusine_shared lusine_static EXPORT lusine INCLUDES
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/lusine ${LUSINE_GENERATED}/lusine TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lusine)
install(EXPORT lusine NAMESPACE lusine:: FILE lusine-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(lusine-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/lusine-config.cmake ${PROJECT_BINARY_DIR}/lusine-config-version.cmake
        DESTINATION ${package_folder})

# Paths start from the file's own folder, so that `cmake --install --prefix` works.
file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/lusine.pc.in lusine.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lusine.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
