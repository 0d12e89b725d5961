# How a package picks its instruction set, without building one. `./dev check packages` runs packaged.py on the real thing.
if(NOT starling_can_dispatch)
  return()
endif()

starling_add_launcher(test_launcher starling)
target_sources(test_launcher PRIVATE instruction_set.cpp)
target_compile_options(test_launcher PRIVATE -march=x86-64)
set_target_properties(test_launcher PROPERTIES UNITY_BUILD ON)
add_test(NAME package.launcher
         COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/launcher.py $<TARGET_FILE:test_launcher>)

if(STARLING_LINT)
  starling_add_launcher(mpi_launcher starling-knn-mpi)
endif()
