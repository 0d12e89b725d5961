find_library(PAGMO_LIBRARY pagmo REQUIRED)

# pagmo's CMA-ES holds Eigen objects, which must be freed by code built for the same processor as pagmo. So they are
# made and destroyed in a library without -march, whose Eigen functions the benchmark's hidden ones cannot replace.
add_library(pagmo_algorithm SHARED asyncopt/pagmo_algorithm.cpp)
target_link_libraries(pagmo_algorithm PUBLIC ${PAGMO_LIBRARY} Eigen3::Eigen)

starling_add_program(bench_asyncopt
  asyncopt/dimensions.cpp
  asyncopt/least_squares.cpp
  asyncopt/main.cpp
  asyncopt/overhead.cpp
  asyncopt/paper.cpp
  asyncopt/problems.cpp
  asyncopt/quality.cpp
  asyncopt/resume.cpp
  asyncopt/simulator.cpp
  asyncopt/solvers.cpp
  asyncopt/stripe.cpp
  asyncopt/validation.cpp
  asyncopt/workers.cpp)
target_include_directories(bench_asyncopt PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_asyncopt PRIVATE pagmo_algorithm)
set_target_properties(bench_asyncopt PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

starling_add_program(bench_cellular cellular/figures.cpp cellular/main.cpp cellular/partition.cpp cellular/speed.cpp)
target_link_libraries(bench_cellular PRIVATE ${PAGMO_LIBRARY})

find_package(nanoflann REQUIRED)
find_library(ANN_LIBRARY ann REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
function(add_knn_benchmark name)
  starling_add_program(${name} knn/main.cpp knn/peers.cpp knn/race.cpp knn/scans.cpp knn/studies.cpp knn/window.cpp)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE nanoflann::nanoflann ${ANN_LIBRARY} ${LZ4_LIBRARY})
endfunction()
add_knn_benchmark(bench_knn)

# The same, peers included, on a processor without AVX-512.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT STARLING_LINT)
  add_knn_benchmark(bench_knn_avx2)
  target_compile_options(bench_knn_avx2 PRIVATE -mavx2 -mfma -mno-avx512f)
endif()

find_library(OPENBLAS_LIBRARY openblas REQUIRED)
find_path(SPECTRA_INCLUDE_DIR Spectra/SymEigsSolver.h REQUIRED)
starling_add_program(bench_graphml graphml/eigensolvers.cpp graphml/main.cpp graphml/speed.cpp graphml/weights.cpp)
target_include_directories(bench_graphml SYSTEM PRIVATE ${SPECTRA_INCLUDE_DIR})
target_link_libraries(bench_graphml PRIVATE ${OPENBLAS_LIBRARY})

if(TARGET starling::mpi AND TARGET starling::nats)
  starling_add_program(bench_ranks engines/ranks.cpp)
  target_link_libraries(bench_ranks PRIVATE starling::mpi)
  starling_add_program(bench_pool engines/pool.cpp)
  target_link_libraries(bench_pool PRIVATE starling::nats)
endif()
