find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

starling_add_program(starling
  main.cpp
  commands/knn.cpp
  commands/knn/prediction.cpp
  commands/knn/search.cpp
  commands/one_at_a_time.cpp
  commands/optimize.cpp
  commands/problem.cpp
  commands/program_fitness.cpp
  commands/program_template.cpp
  commands/report.cpp
  commands/segment.cpp
  commands/segment/agreement.cpp
  commands/segment/classify.cpp
  commands/segment/input.cpp
  commands/serve.cpp
  formats/command_words.cpp
  formats/confusion.cpp
  formats/convergence.cpp
  formats/number_format.cpp
  formats/outputs.cpp
  formats/parameters.cpp
  formats/program_output.cpp
  formats/report.cpp
  formats/status.cpp
  formats/text_template.cpp
  process/child.cpp
  process/interruption.cpp
  process/job_folder.cpp
  process/job_inputs.cpp
  process/run_program.cpp
  process/value_file.cpp)
# The light files are compiled as one, since each would spend most of its time on the same headers.
if(NOT STARLING_LINT)
  set_target_properties(starling PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
target_include_directories(starling PRIVATE .)
target_link_libraries(starling PRIVATE starling::compiled CLI11::CLI11 nlohmann_json::nlohmann_json)

foreach(kind IN ITEMS clouds scenes tables)
  include(formats/${kind}/sources.cmake)
endforeach()

find_package(GDAL 3.6 CONFIG QUIET)
if(GDAL_FOUND)
  add_subdirectory(gdal)
else()
  message(STATUS "Without GDAL, starling segment reads only .npy, .mat and tables")
endif()

if(TARGET starling::nats)
  target_sources(starling PRIVATE commands/pool.cpp)
  target_link_libraries(starling PRIVATE starling::nats)
else()
  target_sources(starling PRIVATE commands/no_pool.cpp)
endif()

# A program of its own, so that `starling` runs where there is no MPI.
if(TARGET starling::mpi)
  starling_add_program(starling-knn-mpi mpi/main.cpp)
  target_include_directories(starling-knn-mpi PRIVATE .)
  target_link_libraries(starling-knn-mpi PRIVATE starling::mpi)
  install(TARGETS starling-knn-mpi)
endif()
