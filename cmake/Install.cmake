# What `cmake --install` copies and CPack archives: headers, the manual, and CMake code that names no path.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# include/weft holds links to detail and backends. The installation gets the folders themselves.
install(DIRECTORY include/weft TYPE INCLUDE FILES_MATCHING PATTERN "*.hpp"
        REGEX "/include/weft/(detail|backends)$" EXCLUDE)
install(DIRECTORY detail backends DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/weft" FILES_MATCHING PATTERN "*.hpp")

install(FILES LICENSE README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY examples TYPE DOC FILES_MATCHING REGEX "[.](md|[ch]pp)$")  # the manual links to them

set(package_folder "${CMAKE_INSTALL_DATADIR}/cmake/weft")
configure_package_config_file(cmake/weftConfig.cmake.in package/weftConfig.cmake
                              INSTALL_DESTINATION "${package_folder}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR
                              NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
configure_file(cmake/weftConfigVersion.cmake.in package/weftConfigVersion.cmake @ONLY)
install(DIRECTORY cmake/package/ "${PROJECT_BINARY_DIR}/package/" DESTINATION "${package_folder}")

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "weft-${PROJECT_VERSION}")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "^${PROJECT_SOURCE_DIR}/build/" "^${PROJECT_BINARY_DIR}/")
include(CPack)
