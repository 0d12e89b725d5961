add_library(starling_gdal MODULE
  array_axes.cpp
  array_coding.cpp
  arrays.cpp
  burn.cpp
  class_names.cpp
  dataset.cpp
  encode.cpp
  envi.cpp
  envi_header.cpp
  features.cpp
  georeference.cpp
  image.cpp
  local_only.cpp
  module.cpp
  palette.cpp
  tiles.cpp)
target_include_directories(starling_gdal PRIVATE ..)
target_link_libraries(starling_gdal PRIVATE starling_program GDAL::GDAL)
set_target_properties(starling_gdal PROPERTIES
  OUTPUT_NAME gdal PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/starling
  CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(starling starling_gdal)

# The program looks for it from its own folder.
cmake_path(SET folder NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib/starling)
install(TARGETS starling_gdal DESTINATION ${folder})
