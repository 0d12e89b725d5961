include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/starling)

install(DIRECTORY include/ TYPE INCLUDE COMPONENT library)
install(DIRECTORY src DESTINATION ${package_dir} COMPONENT library)
install(FILES LICENSE TYPE DOC)
foreach(name IN LISTS starling_parts ITEMS starling)
  install(TARGETS starling_${name} EXPORT starling)
endforeach()
install(EXPORT starling NAMESPACE starling:: FILE starling-targets.cmake DESTINATION ${package_dir}
        COMPONENT library)

# Every release keeps what earlier ones offered.
write_basic_package_version_file(starling-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/starling-config.cmake cmake/starling-compiled.cmake cmake/starling-engines.cmake
              ${PROJECT_BINARY_DIR}/starling-config-version.cmake
        DESTINATION ${package_dir} COMPONENT library)

file(RELATIVE_PATH starling_headers_from_pc ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/starling.pc.in starling.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/starling.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig COMPONENT library)

if(NOT STARLING_NATIVE)
  include(cmake/package.cmake)
endif()
