target_sources(starling PRIVATE
  formats/clouds/cloud.cpp
  formats/clouds/ply.cpp
  formats/clouds/ply_header.cpp)
