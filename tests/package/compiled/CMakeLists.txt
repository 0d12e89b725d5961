cmake_minimum_required(VERSION 3.22)
project(compiled LANGUAGES CXX)

find_package(starling REQUIRED)

add_library(for_this_machine INTERFACE)
target_compile_options(for_this_machine INTERFACE -march=native)

foreach(name IN ITEMS baseline native native_too mismatched)
  add_executable(${name} main.cpp)
  target_link_libraries(${name} PRIVATE starling::compiled)
endforeach()
target_compile_options(native PRIVATE -march=native -Wall)
target_link_libraries(native_too PRIVATE for_this_machine)

add_subdirectory(private)
foreach(name IN ITEMS indirect mixed)
  add_executable(${name} ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${name} PRIVATE in_library)
endforeach()
file(CONFIGURE OUTPUT empty.cpp CONTENT "")

# Two instruction sets in one program must fail to link too.
target_link_libraries(mixed PRIVATE starling::compiled for_this_machine)
set_property(TARGET mixed PROPERTY EXCLUDE_FROM_ALL ON)

# No target's flags show this one, so it must fail to link rather than crash.
configure_file(main.cpp aligned.cpp COPYONLY)
set_property(TARGET mismatched PROPERTY SOURCES ${PROJECT_BINARY_DIR}/aligned.cpp)
set_property(SOURCE ${PROJECT_BINARY_DIR}/aligned.cpp PROPERTY COMPILE_DEFINITIONS EIGEN_MAX_ALIGN_BYTES=64)
set_property(TARGET mismatched PROPERTY EXCLUDE_FROM_ALL ON)
