# Installs the static library, its headers and the package that find_package(lbpcore) reads.
if(LBPCORE_PYTHON)
  # A wheel carries them inside the package, where `lbpcore info --cmake-dir` finds them.
  set(CMAKE_INSTALL_LIBDIR lbpcore/lib)
  set(CMAKE_INSTALL_INCLUDEDIR lbpcore/include)
  set(CMAKE_INSTALL_DOCDIR lbpcore/lib)
endif()
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lbpcore)
install(TARGETS lbpcore EXPORT lbpcoreTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/lbpcore TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICE TYPE DOC)
# The wheel has the bundled model among the package's own data.
if(LBPCORE_PYTHON)
  set(model_folder lbpcore/data)
else()
  set(model_folder ${CMAKE_INSTALL_DATADIR}/lbpcore)
  install(FILES ${lbpcore_FACE_MODEL} DESTINATION ${model_folder})
endif()
install(EXPORT lbpcoreTargets NAMESPACE lbpcore:: DESTINATION ${package_folder})

configure_package_config_file(cmake/lbpcoreConfig.cmake.in lbpcoreConfig.cmake
                              INSTALL_DESTINATION ${package_folder} PATH_VARS model_folder)
write_basic_package_version_file(lbpcoreConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lbpcoreConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/lbpcoreConfigVersion.cmake DESTINATION ${package_folder})
