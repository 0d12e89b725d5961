find_library(PAGMO_LIBRARY pagmo REQUIRED)

starling_add_program(bench_asyncopt
  asyncopt/main.cpp
  asyncopt/overhead.cpp
  asyncopt/problems.cpp
  asyncopt/quality.cpp
  asyncopt/solvers.cpp
  asyncopt/stripe.cpp
  asyncopt/workers.cpp)
target_include_directories(bench_asyncopt PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_asyncopt PRIVATE ${PAGMO_LIBRARY})
