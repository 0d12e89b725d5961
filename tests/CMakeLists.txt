find_package(Catch2 REQUIRED)
find_package(nlohmann_json REQUIRED)
include(Catch)

# Compiled in a few large units, since parsing Eigen and Catch takes longer than any one file.
starling_add_program(tests
  asyncopt/executors/thread_executor.cpp
  asyncopt/fitness.cpp
  asyncopt/functions/functions.cpp
  asyncopt/minimize.cpp
  asyncopt/search.cpp
  asyncopt/spaces/box.cpp
  asyncopt/updaters/classic.cpp
  asyncopt/updaters/every_updater.cpp
  asyncopt/updaters/numerics.cpp
  asyncopt/updaters/portfolio.cpp
  asyncopt/executors/simulator.cpp
  asyncopt/journal.cpp
  asyncopt/journal_kill.cpp
  asyncopt/validators/pools.cpp
  asyncopt/validators/rules.cpp
  asyncopt/cellular/operators.cpp
  asyncopt/cellular/populations.cpp
  asyncopt/cellular/sweep.cpp
  asyncopt/topologies.cpp
  cli/journal.cpp
  cli/optimize.cpp
  examples/gibbs.cpp
  examples/nbody.cpp
  examples/nist.cpp
  examples/stripe.cpp
  starling/random.cpp
  cli/knn.cpp
  cli/tables.cpp
  knn/bad_input.cpp
  knn/indexes.cpp
  knn/prediction.cpp
  knn/tree_file.cpp
  cli/rasters.cpp
  cli/segment.cpp
  graphml/bases.cpp
  graphml/classifiers.cpp
  graphml/features.cpp)
if(NOT STARLING_LINT)
  set_target_properties(tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
endif()
target_include_directories(tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(tests PRIVATE
  STARLING_PROGRAMS="$<TARGET_FILE_DIR:starling>" STARLING_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_link_libraries(tests PRIVATE Catch2::Catch2WithMain nlohmann_json::nlohmann_json)
add_dependencies(tests starling)

catch_discover_tests(tests TEST_SPEC "~[data]")
if(NOT "$ENV{STARLING_DATA_DIR}" STREQUAL "")
  set(data $ENV{STARLING_DATA_DIR})
  catch_discover_tests(tests TEST_SPEC "[data]" PROPERTIES ENVIRONMENT STARLING_DATA_DIR=${data})
  if(TARGET fit_nist)
    add_test(NAME example.fit_nist COMMAND fit_nist ${data}/nist/Hahn1.dat)
  endif()
endif()

add_subdirectory(engines)
add_subdirectory(knn)
add_subdirectory(starling)

foreach(way IN ITEMS find_package fetch_content)
  add_test(NAME package.${way} COMMAND ${CMAKE_COMMAND}
    -DWAY=${way} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILT=${PROJECT_BINARY_DIR}
    -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${way}
    -DCOMPILER=${CMAKE_CXX_COMPILER} -DGENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/package/check.cmake)
endforeach()

# Each mistake must fail to compile, with the sentence that names it.
function(expect_compile_error engine mistake message)
  set(includes $<TARGET_PROPERTY:tests,INCLUDE_DIRECTORIES>)
  add_test(NAME compile_error.${mistake}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${mistake} "-I$<JOIN:${includes},;-I>"
            ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/${engine}.cpp
    COMMAND_EXPAND_LISTS)
  set_tests_properties(compile_error.${mistake} PROPERTIES PASS_REGULAR_EXPRESSION "failed[^\n]*${engine}: ${message}")
endfunction()
expect_compile_error(asyncopt NO_START "the updater has no .start")
expect_compile_error(asyncopt NO_TELL "the updater.s state has no .tell")
expect_compile_error(asyncopt NOT_CONST "the updater.s .ready.*must be const")
expect_compile_error(asyncopt WRONG_ARGUMENT "the fitness cannot be called")
expect_compile_error(asyncopt WRONG_RESULT "a fitness must return")
expect_compile_error(knn REAL_LABELS "labels must be whole numbers")

# These are built by the tests above. They are named here so that the linter sees them.
if(STARLING_LINT)
  starling_join_programs(outside_programs
    compile_errors/asyncopt compile_errors/knn package/consumer/fixed_calls package/consumer/second_file
    package/consumer/version)
endif()
