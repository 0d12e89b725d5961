find_library(PAGMO_LIBRARY pagmo REQUIRED)

# pagmo's CMA-ES holds Eigen objects, which must be freed by code built for the same processor as pagmo. So they are
# made and destroyed in a library without -march, whose Eigen functions the benchmark's hidden ones cannot replace.
add_library(pagmo_algorithm SHARED asyncopt/pagmo_algorithm.cpp)
target_link_libraries(pagmo_algorithm PUBLIC ${PAGMO_LIBRARY} Eigen3::Eigen)

starling_add_program(bench_asyncopt
  asyncopt/main.cpp
  asyncopt/overhead.cpp
  asyncopt/problems.cpp
  asyncopt/quality.cpp
  asyncopt/solvers.cpp
  asyncopt/stripe.cpp
  asyncopt/workers.cpp)
target_include_directories(bench_asyncopt PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_asyncopt PRIVATE pagmo_algorithm)
set_target_properties(bench_asyncopt PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
