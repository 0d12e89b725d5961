# starling::compiled: the library with its costly parts built once, from the sources in STARLING_SOURCES. They are built
# in the project that uses them, with its compiler and flags, since two instruction sets in one program crash.

if(TARGET starling::compiled)
  return()
endif()

function(starling_add_compiled)
  file(GLOB sources CONFIGURE_DEPENDS ${STARLING_SOURCES}/*.cpp)
  add_library(starling_objects OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(starling_objects PRIVATE starling::starling)
  target_compile_definitions(starling_objects PRIVATE STARLING_COMPILED)
  set_target_properties(starling_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)

  # The flags that change how objects are laid out or which instructions run: of the linking target, and of the objects.
  foreach(owner IN ITEMS "" "starling_objects,")
    list(APPEND flags "$<JOIN:$<FILTER:$<TARGET_PROPERTY:${owner}COMPILE_OPTIONS>,INCLUDE,(^|[: ])-(m|D|fsanitize)>,+>\
$<JOIN:$<FILTER:$<TARGET_PROPERTY:${owner}COMPILE_DEFINITIONS>,INCLUDE,^(EIGEN_|_GLIBCXX_|STARLING_(USE_|SIMD_))>,+>\
$<TARGET_PROPERTY:${owner}COMPILE_FLAGS>")
  endforeach()
  list(JOIN flags "," flags)

  # Targets with the project's flags share the objects. One with flags of its own compiles the sources itself.
  add_library(starling::compiled INTERFACE IMPORTED GLOBAL)
  target_link_libraries(starling::compiled INTERFACE starling::starling)
  target_compile_definitions(starling::compiled INTERFACE STARLING_COMPILED)
  list(TRANSFORM sources REPLACE ".+" "$<$<NOT:$<STREQUAL:${flags}>>:\\0>")
  set_property(TARGET starling::compiled PROPERTY INTERFACE_SOURCES
    "$<$<STREQUAL:${flags}>:$<TARGET_OBJECTS:starling_objects>>" ${sources})
endfunction()
starling_add_compiled()
