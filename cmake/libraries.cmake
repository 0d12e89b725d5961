# The targets that users link. They carry no warning flags and no -march.

# A request for Eigen 3.4 would pass over Eigen 5, so the version is checked afterwards.
if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 REQUIRED NO_MODULE)
  if(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "Starling needs Eigen 3.4 or newer, but ${Eigen3_DIR} has ${Eigen3_VERSION}")
  endif()
endif()
if(NOT TARGET Boost::headers)
  find_package(Boost 1.74 REQUIRED CONFIG)
endif()
find_package(Threads REQUIRED)
if(STARLING_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
endif()

set(starling_parts asyncopt knn graphml)
foreach(name IN LISTS starling_parts ITEMS starling)
  add_library(starling_${name} INTERFACE)
  add_library(starling::${name} ALIAS starling_${name})
  set_target_properties(starling_${name} PROPERTIES EXPORT_NAME ${name})
endforeach()

foreach(name IN LISTS starling_parts)
  target_compile_features(starling_${name} INTERFACE cxx_std_20)
  target_include_directories(starling_${name} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(starling_${name} INTERFACE Eigen3::Eigen Boost::headers Threads::Threads)
  if(STARLING_OPENMP AND OpenMP_CXX_FOUND)
    target_link_libraries(starling_${name} INTERFACE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX>)
  endif()
  target_link_libraries(starling_starling INTERFACE starling_${name})
endforeach()
