find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

# Gives `program` the commands knn and segment, with their readers.
function(starling_add_vectorized_commands program)
  target_sources(${program} PRIVATE
    commands/knn.cpp
    commands/knn/prediction.cpp
    commands/knn/search.cpp
    commands/segment.cpp
    commands/segment/agreement.cpp
    commands/segment/band_matching.cpp
    commands/segment/classify.cpp
    commands/segment/input.cpp
    commands/segment/stored_model.cpp
    formats/confusion.cpp
    formats/outputs.cpp)
  foreach(kind IN ITEMS clouds scenes tables)
    include(formats/${kind}/sources.cmake)
  endforeach()
  target_include_directories(${program} PRIVATE .)
  target_link_libraries(${program} PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
  # The light files are compiled as one, since each would spend most of its time on the same headers.
  if(NOT STARLING_LINT)
    set_target_properties(${program} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()

starling_add_command(starling program)
target_sources(${program} PRIVATE
  main.cpp
  commands/one_at_a_time.cpp
  commands/optimize.cpp
  commands/problem.cpp
  commands/program_fitness.cpp
  commands/program_template.cpp
  commands/report.cpp
  commands/serve.cpp
  formats/command_words.cpp
  formats/convergence.cpp
  formats/inequality.cpp
  formats/journal_report.cpp
  formats/number_format.cpp
  formats/parameters.cpp
  formats/program_output.cpp
  formats/result_report.cpp
  formats/status.cpp
  formats/text_template.cpp
  process/child.cpp
  process/interruption.cpp
  process/job_folder.cpp
  process/job_inputs.cpp
  process/run_program.cpp
  process/value_file.cpp)
starling_add_vectorized_commands(${program})
target_link_libraries(${program} PRIVATE starling::compiled)

if(TARGET starling::nats)
  target_sources(${program} PRIVATE commands/pool.cpp)
  target_link_libraries(${program} PRIVATE starling::nats)
else()
  target_sources(${program} PRIVATE commands/no_pool.cpp)
endif()

# The higher levels have no optimiser, so they take the rest of starling::compiled as sources of their own.
get_property(library_sources GLOBAL PROPERTY STARLING_SOURCE_FILES)
list(FILTER library_sources EXCLUDE REGEX "/asyncopt[^/]*$")
foreach(level IN LISTS starling_higher_levels)
  starling_add_level(starling ${level} program)
  target_sources(${program} PRIVATE vectorized_main.cpp ${library_sources})
  target_compile_definitions(${program} PRIVATE STARLING_COMPILED)
  starling_add_vectorized_commands(${program})
endforeach()
set_source_files_properties(main.cpp vectorized_main.cpp ${library_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

find_package(GDAL 3.6 CONFIG QUIET)
if(GDAL_FOUND)
  add_subdirectory(gdal)
else()
  message(STATUS "Without GDAL, starling segment reads only .npy, .mat and tables")
endif()

# A program of its own, so that `starling` runs where there is no MPI.
if(TARGET starling::mpi)
  starling_add_command(starling-knn-mpi programs)
  foreach(level IN LISTS starling_higher_levels)
    starling_add_level(starling-knn-mpi ${level} program)
    list(APPEND programs ${program})
  endforeach()
  foreach(program IN LISTS programs)
    target_sources(${program} PRIVATE mpi/main.cpp)
    target_include_directories(${program} PRIVATE .)
    target_link_libraries(${program} PRIVATE starling::mpi)
  endforeach()
endif()
