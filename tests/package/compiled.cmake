# Installs the library from a tree that is configured with STARLING_NATIVE set to NATIVE, and gives it to an outside
# project with a program for this machine and one for any. With BUILD off, only the build's commands are checked.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
set(settings -G Ninja -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O1)
run(${CMAKE_COMMAND} -S ${SOURCE} -B ${WORK}/starling ${settings} -DBUILD_TESTING=OFF -DSTARLING_NATIVE=${NATIVE})
run(${CMAKE_COMMAND} --install ${WORK}/starling --prefix ${WORK}/usr --component library)
run(${CMAKE_COMMAND} -S ${SOURCE}/tests/package/compiled -B ${WORK}/consumer ${settings} -DCMAKE_PREFIX_PATH=${WORK}/usr)

foreach(name IN ITEMS baseline indirect native native_too)
  execute_process(COMMAND ninja -C ${WORK}/consumer -t commands ${name} OUTPUT_VARIABLE commands)
  string(REGEX MATCH "[^\n]* -c [^\n]*/src/graphml.cpp" ${name} "${commands}")
endforeach()
if(NOT baseline OR baseline MATCHES -march OR NOT native MATCHES -march=native OR NOT native STREQUAL native_too
   OR NOT baseline STREQUAL indirect OR NOT baseline MATCHES -DSTARLING_COMPILED)
  message(FATAL_ERROR "Each set of flags must have one set of objects:\n${baseline}\n${indirect}\n${native}\n${native_too}")
endif()

if(BUILD)
  run(${CMAKE_COMMAND} --build ${WORK}/consumer --parallel 1)
  foreach(name IN ITEMS baseline indirect native native_too)
    run(${WORK}/consumer/${name})
  endforeach()
  foreach(name IN ITEMS mismatched mixed)
    execute_process(COMMAND ${CMAKE_COMMAND} --build ${WORK}/consumer --target ${name} OUTPUT_VARIABLE said)
    if(NOT said MATCHES "(undefined|multiple definition)[^\n]*starling_compiled_with_[a-z_]*_instruction_set")
      message(FATAL_ERROR "${said}\nThe program ${name} must fail to link")
    endif()
  endforeach()
endif()
