find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

starling_add_program(starling
  main.cpp
  commands/optimize.cpp
  commands/program_fitness.cpp
  formats/command_template.cpp
  formats/parameters.cpp
  formats/program_output.cpp
  formats/report.cpp
  process/interruption.cpp
  process/run_program.cpp)
target_include_directories(starling PRIVATE .)
target_link_libraries(starling PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
