find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

starling_add_program(starling
  main.cpp
  commands/knn.cpp
  commands/knn/prediction.cpp
  commands/knn/search.cpp
  commands/optimize.cpp
  commands/program_fitness.cpp
  formats/columns.cpp
  formats/command_template.cpp
  formats/csv.cpp
  formats/labels.cpp
  formats/outputs.cpp
  formats/parameters.cpp
  formats/ply.cpp
  formats/ply_header.cpp
  formats/program_output.cpp
  formats/report.cpp
  formats/table.cpp
  process/interruption.cpp
  process/run_program.cpp)
target_include_directories(starling PRIVATE .)
target_include_directories(starling SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(starling PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json ${CSV_LIBRARY})
