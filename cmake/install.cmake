include(CMakePackageConfigHelpers)
set(atl_config_dir ${CMAKE_INSTALL_DATADIR}/cmake/atl)

install(DIRECTORY include/atl TYPE INCLUDE)
install(TARGETS atl EXPORT atl-targets)
install(EXPORT atl-targets NAMESPACE atl:: DESTINATION ${atl_config_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/atl-config-version.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/atl-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/atl-config-version.cmake
  DESTINATION ${atl_config_dir})
install(FILES LICENSE TYPE DOC)
if(ATL_BUILD_CLI)
  install(TARGETS atl-cli)
endif()
