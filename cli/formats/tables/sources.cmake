target_sources(${program} PRIVATE
  formats/foreign.cpp
  formats/input.cpp
  formats/tables/body.cpp
  formats/tables/column_names.cpp
  formats/tables/columns.cpp
  formats/tables/csv.cpp
  formats/tables/encoding.cpp
  formats/tables/identifiers.cpp
  formats/tables/labels.cpp
  formats/tables/layout.cpp
  formats/tables/notation.cpp
  formats/tables/numeric_header.cpp
  formats/tables/preamble.cpp
  formats/tables/records.cpp
  formats/tables/separator.cpp
  formats/tables/table.cpp
  formats/tables/text_cloud.cpp
  formats/tables/titles.cpp
  formats/unpack.cpp)
starling_link_c_library(${program} archive archive.h)
starling_link_c_library(${program} csv csv.h)
starling_link_c_library(${program} z zlib.h)
