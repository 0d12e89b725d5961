include(CMakeFindDependencyMacro)
find_dependency(Eigen3 NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  set(starling_FOUND FALSE)
  set(starling_NOT_FOUND_MESSAGE "Starling needs Eigen 3.4 or newer, but ${Eigen3_DIR} has ${Eigen3_VERSION}")
  return()
endif()
find_dependency(Boost 1.74 CONFIG)
find_dependency(Threads)

if(NOT TARGET starling::asyncopt)
  include(${CMAKE_CURRENT_LIST_DIR}/starling-targets.cmake)

  # Whether there is OpenMP depends on the user's compiler, not on the one that installed the headers.
  if(NOT DEFINED STARLING_OPENMP OR STARLING_OPENMP)
    find_package(OpenMP QUIET COMPONENTS CXX)
    if(OpenMP_CXX_FOUND)
      set_property(TARGET starling::asyncopt starling::knn starling::graphml
                   APPEND PROPERTY INTERFACE_LINK_LIBRARIES OpenMP::OpenMP_CXX)
    endif()
  endif()
endif()

set(STARLING_SOURCES ${CMAKE_CURRENT_LIST_DIR}/src)
include(${CMAKE_CURRENT_LIST_DIR}/starling-compiled.cmake)

set(STARLING_ENGINES ${starling_FIND_COMPONENTS})
include(${CMAKE_CURRENT_LIST_DIR}/starling-engines.cmake)
foreach(starling_part IN LISTS starling_FIND_COMPONENTS)
  if(starling_FIND_REQUIRED_${starling_part} AND NOT TARGET starling::${starling_part})
    set(starling_FOUND FALSE)
    set(starling_NOT_FOUND_MESSAGE "Starling has no component ${starling_part}, or what that needs is not installed")
  endif()
endforeach()
