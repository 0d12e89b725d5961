# Builds and runs an outside project that gets Starling by WAY.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(configure source folder)
  run(${CMAKE_COMMAND} -S ${source} -B ${folder} -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${COMPILER}
      -DCMAKE_BUILD_TYPE=None ${ARGN})
endfunction()

function(build source folder)
  configure(${source} ${folder} ${ARGN})
  run(${CMAKE_COMMAND} --build ${folder})
endfunction()

if(WAY STREQUAL find_package)
  file(REMOVE_RECURSE ${WORK}/prefix)
  configure(${SOURCE} ${WORK}/starling -DBUILD_TESTING=OFF -DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON)
  run(${CMAKE_COMMAND} --install ${BUILT} --prefix ${WORK}/prefix)
  run(${WORK}/prefix/bin/starling optimize --function sphere --dim 2 --max-evaluations 50 --quiet)
  build(${SOURCE}/tests/package/consumer ${WORK}/consumer -DCMAKE_PREFIX_PATH=${WORK}/prefix)
else()
  # This one also shows that the headers do without OpenMP and the program's libraries.
  build(${SOURCE}/tests/package/consumer ${WORK}/consumer -DSTARLING_SOURCE=${SOURCE} -DSTARLING_OPENMP=OFF
        -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON -DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON)
  file(GLOB_RECURSE built ${WORK}/consumer/_deps/*.o)
  if(built)
    message(FATAL_ERROR "As a sub-project Starling must build nothing, but it built ${built}")
  endif()
endif()
run(${WORK}/consumer/consumer)
