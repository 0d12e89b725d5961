find_package(Catch2 REQUIRED)
find_package(nlohmann_json REQUIRED)
include(Catch)

# Compiled in a few large units, since parsing Eigen and Catch takes longer than any one file.
starling_add_program(tests
  asyncopt/executors/thread_executor.cpp
  asyncopt/fitness.cpp
  asyncopt/functions/functions.cpp
  asyncopt/minimize.cpp
  asyncopt/observation.cpp
  asyncopt/runtime.cpp
  asyncopt/search.cpp
  asyncopt/steering.cpp
  asyncopt/spaces/box.cpp
  asyncopt/spaces/coding.cpp
  asyncopt/updaters/classic.cpp
  asyncopt/updaters/every_updater.cpp
  asyncopt/updaters/numerics.cpp
  asyncopt/updaters/portfolio.cpp
  asyncopt/updaters/scale.cpp
  asyncopt/executors/simulator.cpp
  asyncopt/journal.cpp
  asyncopt/journal_kill.cpp
  asyncopt/validators/pools.cpp
  asyncopt/validators/retraction.cpp
  asyncopt/validators/rules.cpp
  asyncopt/trust/faults.cpp
  asyncopt/trust/outages.cpp
  asyncopt/trust/repeats.cpp
  asyncopt/cellular/operators.cpp
  asyncopt/cellular/populations.cpp
  asyncopt/cellular/sweep.cpp
  asyncopt/topologies.cpp
  cli/journal.cpp
  cli/journal_replaced.cpp
  cli/optimize.cpp
  cli/programs.cpp
  cli/trust.cpp
  examples/gibbs.cpp
  examples/nbody.cpp
  examples/nist.cpp
  examples/stripe.cpp
  starling/random.cpp
  starling/system.cpp
  cli/clouds.cpp
  cli/knn.cpp
  cli/knn_gaps.cpp
  cli/las.cpp
  cli/tables.cpp
  cli/tables_clouds.cpp
  cli/tables_columns.cpp
  cli/tables_inputs.cpp
  knn/any_index.cpp
  knn/bad_input.cpp
  knn/indexes.cpp
  knn/missing_rows.cpp
  knn/prediction.cpp
  knn/stopping.cpp
  knn/tree_file.cpp
  cli/flags.cpp
  cli/geotiff.cpp
  cli/label_maps.cpp
  cli/local_files.cpp
  cli/rasters.cpp
  cli/segment.cpp
  graphml/bases.cpp
  graphml/classifiers.cpp
  graphml/features.cpp
  graphml/fit.cpp
  graphml/scoring.cpp
  graphml/stop.cpp
  cli/knn_metrics.cpp
  knn/sphere_metrics.cpp
  knn/batches.cpp
  knn/dynamic_index.cpp
  knn/radius_queries.cpp
  graphml/choices.cpp
  graphml/place.cpp
  cli/saved_models.cpp
  asyncopt/problem_kinds.cpp
  cli/problem_kinds.cpp)
if(NOT STARLING_LINT)
  set_target_properties(tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 13)
endif()
target_include_directories(tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(tests PRIVATE
  STARLING_PROGRAMS="$<TARGET_FILE_DIR:starling>" STARLING_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_link_libraries(tests PRIVATE starling::compiled Catch2::Catch2WithMain nlohmann_json::nlohmann_json)
add_dependencies(tests starling)

catch_discover_tests(tests TEST_SPEC "~[data]~[waits]")
catch_discover_tests(tests TEST_SPEC "[waits]" PROPERTIES COST 1000) # begun early, so that others run meanwhile
if(NOT "$ENV{STARLING_DATA_DIR}" STREQUAL "")
  set(data $ENV{STARLING_DATA_DIR})
  catch_discover_tests(tests TEST_SPEC "[data]" PROPERTIES COST 400 ENVIRONMENT STARLING_DATA_DIR=${data})
  if(TARGET examples)
    add_test(NAME example.fit_nist COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fit_nist ${data}/nist/Hahn1.dat)
  endif()
endif()

if(STARLING_PYTHON)
  set(python_environment STARLING_PYTHON=${Python_EXECUTABLE} PYTHONPATH=${PROJECT_BINARY_DIR}/python
      PYTHONDONTWRITEBYTECODE=1 STARLING_PROGRAM=$<TARGET_FILE:starling>)
  file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python CONFIGURE_DEPENDS python/test_*.py)
  foreach(file IN LISTS files)
    string(REGEX REPLACE "^test_|.py$" "" name ${file})
    add_test(NAME python.${name} COMMAND ${Python_EXECUTABLE} -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/python/${file})
    set_tests_properties(python.${name} PROPERTIES COST 500 ENVIRONMENT "${python_environment}")
  endforeach()
endif()

add_subdirectory(engines)
add_subdirectory(knn)
add_subdirectory(starling)
if(STARLING_SANITIZED)
  return() # the rest test how things compile
endif()

add_subdirectory(package)

# The outside project is slow to compile, so the other ways get it from `./dev check packages`.
foreach(way IN ITEMS fetch_content installed)
  add_test(NAME package.${way} COMMAND ${CMAKE_COMMAND}
    -DWAY=${way} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILT=${PROJECT_BINARY_DIR}
    -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${way} -DCOMPILER=${CMAKE_CXX_COMPILER}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/package/check.cmake)
  set_tests_properties(package.${way} PROPERTIES COST 2000)
endforeach()

add_test(NAME package.compiled COMMAND ${CMAKE_COMMAND} -DNATIVE=ON -DBUILD=OFF -DSOURCE=${PROJECT_SOURCE_DIR}
  -DWORK=${CMAKE_CURRENT_BINARY_DIR}/compiled -DCOMPILER=${CMAKE_CXX_COMPILER}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/package/compiled.cmake)

set(folders $<FILTER:$<TARGET_PROPERTY:tests,INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>)
set(compile ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only "-isystem$<JOIN:${folders},$<SEMICOLON>-isystem>")
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  list(APPEND compile -ferror-limit=0)
endif()
set(mistakes asyncopt points)
if(TARGET starling::mpi)
  list(APPEND mistakes distributed)
  list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_folders)
  list(APPEND compile ${mpi_folders} -DSTARLING_TEST_MPI)
endif()
foreach(name IN LISTS mistakes)
  add_test(NAME compile_errors.${name} COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${compile}"
    -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/${name}.cpp
    -P ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/check.cmake)
endforeach()

set(missing "")
foreach(back_end IN ITEMS mpi nats boinc)
  if(NOT TARGET starling::${back_end})
    message(STATUS "The tests of the manual leave out the code that needs starling::${back_end}")
    list(APPEND missing --without=${back_end})
  endif()
endforeach()
set(python /usr/bin/python3 -B)
add_test(NAME docs COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/docs/check.py ${missing} -- "${compile}" -DSTARLING_COMPILED
         COMMAND_EXPAND_LISTS)
add_test(NAME docs.release_0.1 COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/docs/released.py
         --commit eb445f7cb024bb01c355dddb1b24f5f6b8d517ba ${missing} -- "${compile}" COMMAND_EXPAND_LISTS)
set_tests_properties(docs docs.release_0.1 PROPERTIES COST 1500 SKIP_RETURN_CODE 77)

# These are built by the tests above. They are named here so that the linter sees them.
if(STARLING_LINT)
  starling_join_programs(outside_programs compile_errors/asyncopt compile_errors/points compile_errors/distributed
    compiled:package/compiled/main package/consumer/fixed_calls
    package/consumer/second_file package/consumer/version package/consumer/surface_asyncopt
    package/consumer/surface_back_ends package/consumer/surface_points)
  target_link_libraries(outside_programs PRIVATE starling::mpi starling::nats starling::boinc)
endif()
