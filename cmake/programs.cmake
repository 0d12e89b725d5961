# How the project's own programs are built.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(starling_warnings INTERFACE)
target_compile_options(starling_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wold-style-cast -Wnon-virtual-dtor
  $<$<BOOL:${STARLING_WERROR}>:-Werror>)
# At -O3, g++ 12 sees an overlap in every "text" + std::string.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(starling_warnings INTERFACE -Wno-restrict)
endif()

# g++ 12 takes the undefined vectors of its own AVX-512 intrinsics, inlined through Eigen, for mistakes.
set(starling_avx512_warnings $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)

add_library(starling_program INTERFACE)
target_link_libraries(starling_program INTERFACE starling::starling starling_warnings)
if(STARLING_NATIVE)
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-march=native STARLING_HAS_MARCH_NATIVE)
  if(STARLING_HAS_MARCH_NATIVE)
    target_compile_options(starling_program INTERFACE -march=native ${starling_avx512_warnings})
  endif()
endif()

function(starling_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE starling_program)
endfunction()

function(starling_link_c_library target name header)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  target_include_directories(${target} SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE ${${name}_LIBRARY})
endfunction()

function(starling_read_program program name file)
  string(REGEX REPLACE ":.*" "" first ${program})
  string(REGEX REPLACE ".*:" "" stem ${program})
  cmake_path(GET first FILENAME first)
  set(${name} ${first} PARENT_SCOPE)
  set(${file} ${CMAKE_CURRENT_SOURCE_DIR}/${stem}.cpp PARENT_SCOPE)
endfunction()

# Compilers, and clang-tidy above all, spend most of their time on the same headers in every file. This joins one-file
# programs, each in a namespace of its own after the headers that they include. A program is NAME, for NAME.cpp, or
# NAME:FILE. It is run through a link of its name.
function(starling_join_programs target)
  set(headers "#include <string>")
  set(programs "")
  set(calls "")
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  foreach(program IN LISTS ARGN)
    starling_read_program(${program} name file)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    cmake_path(GET file PARENT_PATH folder)
    file(STRINGS ${file} includes REGEX "^#include ")
    list(TRANSFORM includes REPLACE "^#include \"" "#include \"${folder}/")
    list(APPEND headers ${includes})
    string(MAKE_C_IDENTIFIER "joined_${program}" space)
    string(APPEND programs "namespace ${space} { // NOLINT(modernize-concat-nested-namespaces)\n"
                           "#include \"${file}\"\n}\n")
    file(STRINGS ${file} main REGEX "^int main\\(")
    if(main)
      string(REGEX REPLACE "^int | {|int |char.. " "" main "${main}")
      string(APPEND calls "if (name.ends_with(\"/${name}\")) return ${space}::${main};\n")
      file(CREATE_LINK ${target} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} SYMBOLIC)
    endif()
  endforeach()
  list(REMOVE_DUPLICATES headers)
  list(JOIN headers "\n" headers)
  file(CONFIGURE OUTPUT ${target}.cpp @ONLY CONTENT "${headers}\n${programs}int main(int argc, char** argv) {
const std::string name = std::string(\"/\").append(argc > 0 ? argv[0] : \"\");\n${calls}return 2;\n}\n")
  starling_add_program(${target} ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
endfunction()
