cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(STARLING_SOURCE)
  include(FetchContent)
  FetchContent_Declare(starling SOURCE_DIR ${STARLING_SOURCE})
  FetchContent_MakeAvailable(starling)
else()
  find_package(starling 0.1 REQUIRED)
endif()

add_executable(consumer fixed_calls.cpp second_file.cpp)
target_link_libraries(consumer PRIVATE starling::asyncopt starling::knn starling::graphml starling::starling)
target_compile_options(consumer PRIVATE -Wall -Wextra -Werror)
