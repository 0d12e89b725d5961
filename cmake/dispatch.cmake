# With STARLING_DISPATCH, bin/NAME is a launcher that picks one of the programs libexec/NAME-LEVEL. They share no object
# file: even the readers hold Eigen's matrices, whose alignment and inline functions differ between levels.

if(CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(starling_can_dispatch ON)
endif()

# Those above the baseline, as in starling/support/instruction_set.hpp.
set(starling_higher_levels "")
if(STARLING_DISPATCH AND STARLING_NATIVE)
  message(FATAL_ERROR "STARLING_DISPATCH builds for any processor, and STARLING_NATIVE for this one; turn one off")
elseif(STARLING_DISPATCH AND starling_can_dispatch)
  set(starling_higher_levels x86-64-v3 x86-64-v4)
  # Some distributions' compilers assume more unless told. A later -march overrides this one.
  string(APPEND CMAKE_CXX_FLAGS " -march=x86-64")
endif()

function(starling_add_launcher target name)
  add_executable(${target} ${PROJECT_SOURCE_DIR}/cli/launcher/${name}.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cli ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PRIVATE starling_warnings Boost::headers)
endfunction()

# Adds and installs the program that the launcher `name` runs for `level`, without sources. It lies as deep in the prefix
# as the launcher, so it finds lib/starling by the same relative path as a program in bin.
function(starling_add_level name level out)
  set(program ${name}-${level})
  starling_add_program(${program})
  if(level IN_LIST starling_higher_levels)
    target_compile_options(${program} PRIVATE -march=${level} ${starling_avx512_warnings})
  endif()
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
  add_dependencies(${name} ${program})
  cmake_path(SET folder NORMALIZE ${CMAKE_INSTALL_BINDIR}/../libexec)
  install(TARGETS ${program} DESTINATION ${folder})
  set(${out} ${program} PARENT_SCOPE)
endfunction()

# Adds and installs the command `name`. `out` gets the target that needs its sources: itself, or the baseline's program.
function(starling_add_command name out)
  if(starling_higher_levels)
    starling_add_launcher(${name} ${name})
    starling_add_level(${name} x86-64 program)
  else()
    starling_add_program(${name})
    set(program ${name})
  endif()
  install(TARGETS ${name})
  set(${out} ${program} PARENT_SCOPE)
endfunction()
