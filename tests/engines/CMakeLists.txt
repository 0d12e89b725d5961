# Tests on the real engines. `./dev test` unpacks their servers in build/engines.

if(STARLING_SANITIZED AND CMAKE_CXX_FLAGS MATCHES thread)
  return() # the sanitizer cannot see how these libraries hand data between their threads
endif()

set(engines ${PROJECT_SOURCE_DIR}/build/engines)
set(isolated ${PROJECT_SOURCE_DIR}/tests/support/loopback_only)
set(mpirun mpirun --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 --mca btl self,vader --mca osc ^ucx
           --mca pml ob1 --mca oob_tcp_if_include lo)
if(STARLING_SANITIZED)
  list(APPEND mpirun -x ASAN_OPTIONS=detect_leaks=0) # Open MPI leaks from modules that it has unloaded
endif()

function(add_mpi_tests name)
  starling_add_program(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE STARLING_MPI_PIECE=1000)
endfunction()

if(TARGET starling::mpi)
  add_mpi_tests(mpi_tests ../mpi/main.cpp ../mpi/executor.cpp ../mpi/tree.cpp)
  target_link_libraries(mpi_tests PRIVATE starling::mpi Catch2::Catch2WithMain)
  foreach(ranks IN ITEMS 1 2 3 7)
    add_test(NAME mpi.ranks_${ranks} COMMAND ${isolated} ${mpirun} -n ${ranks} $<TARGET_FILE:mpi_tests> --order decl)
    set_tests_properties(mpi.ranks_${ranks} PROPERTIES RUN_SERIAL ON) # waiting ranks yield their core to other work
  endforeach()
endif()

if((EXISTS ${engines}/ulfm/bin/mpirun AND NOT STARLING_SANITIZED) OR (STARLING_LINT AND TARGET starling::mpi))
  add_mpi_tests(ulfm_check ../mpi/deaths.cpp)
  if(STARLING_LINT)
    target_link_libraries(ulfm_check PRIVATE starling::mpi)
  else()
    target_include_directories(ulfm_check SYSTEM PRIVATE ${engines}/ulfm/include)
    target_link_libraries(ulfm_check PRIVATE -L${engines}/ulfm/lib -lmpi -Wl,-rpath,${engines}/ulfm/lib)
  endif()
  foreach(way IN ITEMS chores search)
    add_test(NAME mpi.ulfm_${way} COMMAND ${isolated} ${engines}/ulfm/bin/mpirun --with-ft ulfm --mca async_mpi_finalize 1
      --map-by :OVERSUBSCRIBE --bind-to none --mca pml ob1 --mca btl self,sm --mca mpi_yield_when_idle 1
      --prtemca prte_if_include lo -n 7 $<TARGET_FILE:ulfm_check> ${way})
    set_tests_properties(mpi.ulfm_${way} PROPERTIES PASS_REGULAR_EXPRESSION "workers left: 4.*ended correctly")
  endforeach()
endif()

if(TARGET starling::nats)
  add_executable(openssl_at_exit openssl_at_exit.cpp)
  target_link_libraries(openssl_at_exit PRIVATE starling_warnings starling::nats)
  add_test(NAME engine.openssl_at_exit COMMAND openssl_at_exit)
endif()

function(add_engine_tests name)
  list(JOIN mpirun " " launcher)
  add_test(NAME engine.${name} COMMAND ${isolated} /usr/bin/python3 -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(path ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}:${engines}/usr/sbin:${engines}/usr/bin:$ENV{PATH})
  set_tests_properties(engine.${name} PROPERTIES COST 1000 ENVIRONMENT
    "PATH=${path};STARLING_MPIRUN=${launcher};STARLING_FIXTURES=${PROJECT_SOURCE_DIR}/tests/fixtures;${python_environment}")
endfunction()

if(TARGET examples AND TARGET starling::mpi AND TARGET starling::nats AND EXISTS ${engines}/usr/sbin/nats-server)
  add_engine_tests(ranks)
  add_engine_tests(pool)
  add_engine_tests(pool_access)
endif()
if(TARGET decay_app AND EXISTS ${engines}/usr/bin/boinc)
  add_engine_tests(boinc)
endif()
