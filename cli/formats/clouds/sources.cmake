target_sources(${program} PRIVATE
  formats/clouds/cloud.cpp
  formats/clouds/las.cpp
  formats/clouds/las_fields.cpp
  formats/clouds/las_header.cpp
  formats/clouds/laz.cpp
  formats/clouds/laz_chunks.cpp
  formats/clouds/pcd.cpp
  formats/clouds/pcd_header.cpp
  formats/clouds/ply.cpp
  formats/clouds/ply_header.cpp)
starling_link_c_library(${program} lzf liblzf/lzf.h)

# LASzip's header has a `using namespace std`, which must not reach other files.
set_source_files_properties(formats/clouds/laz.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
option(STARLING_LASZIP "Read LAZ if LASzip is found" ON)
if(STARLING_LASZIP)
  find_path(laszip_INCLUDE_DIR laszip/laszip_api.h)
  find_library(laszip_LIBRARY laszip)
endif()
if(STARLING_LASZIP AND laszip_INCLUDE_DIR AND laszip_LIBRARY)
  starling_link_c_library(${program} laszip laszip/laszip_api.h)
  set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  # The copy that ./dev fetches goes with the checkout, so the program takes it along.
  cmake_path(IS_PREFIX PROJECT_SOURCE_DIR ${laszip_LIBRARY} fetched)
  if(fetched)
    file(GLOB files ${laszip_LIBRARY}.*)
    cmake_path(SET folder NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib/starling)
    install(FILES ${files} DESTINATION ${folder})
    set_target_properties(${program} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/starling")
  endif()
  set_source_files_properties(formats/clouds/laz.cpp PROPERTIES COMPILE_DEFINITIONS STARLING_LASZIP)
else()
  message(STATUS "Without LASzip, starling does not read LAZ")
endif()
