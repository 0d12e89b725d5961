target_sources(${program} PRIVATE
  formats/scenes/array_file.cpp
  formats/scenes/band_axis.cpp
  formats/scenes/band_plan.cpp
  formats/scenes/class_column.cpp
  formats/scenes/envi_files.cpp
  formats/scenes/gdal.cpp
  formats/scenes/label_array.cpp
  formats/scenes/label_map.cpp
  formats/scenes/label_table.cpp
  formats/scenes/layout.cpp
  formats/scenes/legend.cpp
  formats/scenes/map_output.cpp
  formats/scenes/mat.cpp
  formats/scenes/no_data.cpp
  formats/scenes/pixel_copy.cpp
  formats/scenes/scene_reader.cpp
  formats/scenes/source.cpp)
starling_link_c_library(${program} matio matio.h)
target_link_libraries(${program} PRIVATE ${CMAKE_DL_LIBS})
