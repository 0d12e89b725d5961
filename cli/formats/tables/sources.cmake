target_sources(starling PRIVATE
  formats/input.cpp
  formats/tables/columns.cpp
  formats/tables/csv.cpp
  formats/tables/labels.cpp
  formats/tables/table.cpp)
starling_link_c_library(starling csv csv.h)
