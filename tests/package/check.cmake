# Builds and runs an outside project that gets Starling by WAY: fetch_content, find_package, pkg_config or deb.
# `installed` is find_package with a project that is quick to compile.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(configure source folder)
  run(${CMAKE_COMMAND} -S ${source} -B ${folder} -G Ninja -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_BUILD_TYPE=None
      --no-warn-unused-cli ${ARGN})
endfunction()

file(REMOVE_RECURSE ${WORK})
set(prefix ${WORK}/usr)
if(WAY STREQUAL fetch_content)
  # A repository of the files as they are now, committed or not.
  file(COPY ${SOURCE}/CMakeLists.txt ${SOURCE}/cmake ${SOURCE}/include ${SOURCE}/src DESTINATION ${WORK}/repository)
  set(git git -C ${WORK}/repository -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false)
  run(${git} init --quiet --initial-branch main)
  run(${git} add --all)
  run(${git} commit --quiet --message "All files")
  # This way also shows that the headers do without OpenMP and the program's libraries.
  set(settings -DREPOSITORY=${WORK}/repository -DSTARLING_OPENMP=OFF -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON
               -DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON)
else()
  if(WAY STREQUAL deb)
    file(GLOB package ${BUILT}/starling_*.deb)
    file(MAKE_DIRECTORY ${WORK})
    run(dpkg --extract ${package} ${WORK})
  else()
    configure(${SOURCE} ${WORK}/starling -DBUILD_TESTING=OFF -DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON)
    run(${CMAKE_COMMAND} --install ${BUILT} --prefix ${prefix})
  endif()
  run(${prefix}/bin/starling optimize --function sphere --dim 2 --max-evaluations 50 --quiet)
  set(settings -DCMAKE_PREFIX_PATH=${prefix})
endif()

configure(${SOURCE}/tests/package/consumer ${WORK}/consumer -DWAY=${WAY} ${settings})
run(${CMAKE_COMMAND} --build ${WORK}/consumer)
run(${WORK}/consumer/consumer)

file(GLOB_RECURSE built ${WORK}/consumer/_deps/*.o)
if(built)
  message(FATAL_ERROR "As a sub-project Starling must build nothing, but it built ${built}")
endif()
