target_sources(starling PRIVATE
  formats/scenes/envi.cpp
  formats/scenes/label_map.cpp
  formats/scenes/mat.cpp
  formats/scenes/png.cpp
  formats/scenes/raster.cpp
  formats/scenes/scene.cpp)
starling_link_c_library(starling matio matio.h)
starling_link_c_library(starling stb stb/stb_image.h)
