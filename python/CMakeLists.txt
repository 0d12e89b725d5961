# The package's modules. In a wheel, knn and graphml are built once for each instruction set, and the optimiser for the
# baseline. Otherwise the package is laid out in this build folder, on the objects of the program.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

get_property(library_sources GLOBAL PROPERTY STARLING_SOURCE_FILES)

# Adds the module `name` in `folder` of the package. `library` matches those of the sources in src that it needs.
function(starling_add_module target folder name library)
  list(TRANSFORM ARGN REPLACE ".+" "bindings/\\0.cpp")
  nanobind_add_module(${target} NB_DOMAIN starling NB_SUPPRESS_WARNINGS NOMINSIZE PROTECT_STACK ${ARGN})
  target_link_libraries(${target} PRIVATE starling_program)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} UNITY_BUILD ON
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/starling/${folder})
  # Hidden visibility leaves the standard library's templates exported, and with them code for one instruction set.
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/bindings/exports.map)
  endif()
  if(library AND SKBUILD)
    list(FILTER library_sources INCLUDE REGEX "/(instruction_set|${library})[^/]*$")
    target_sources(${target} PRIVATE ${library_sources})
    target_compile_definitions(${target} PRIVATE STARLING_COMPILED)
  elseif(library)
    # nanobind's own options, which only shrink a module, would have the library compiled a second time.
    get_target_property(runtime ${target} LINK_LIBRARIES)
    list(FILTER runtime INCLUDE REGEX ^nanobind)
    set_target_properties(${runtime} PROPERTIES INTERFACE_COMPILE_OPTIONS "")
    set_target_properties(${runtime} PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # it is not ours to lint
    target_link_libraries(${target} PRIVATE starling::compiled)
  endif()
  if(SKBUILD)
    install(TARGETS ${target} LIBRARY DESTINATION starling/${folder})
  endif()
endfunction()
set_source_files_properties(${library_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

starling_add_module(python_asyncopt . _asyncopt asyncopt journals minimize optimizer search)
foreach(level IN ITEMS baseline ${starling_higher_levels})
  string(MAKE_C_IDENTIFIER _${level} folder)
  starling_add_module(python${folder} ${folder} _module "knn|graphml" classifier neighbors simd_module)
  if(level IN_LIST starling_higher_levels)
    target_compile_options(python${folder} PRIVATE -march=${level} ${starling_avx512_warnings})
  endif()
endforeach()
if(TARGET starling::nats)
  starling_add_module(python_nats . _nats "" pool)
  target_link_libraries(python_nats PRIVATE starling::nats)
endif()

if(NOT SKBUILD)
  file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS starling/*.py)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/starling)
  foreach(file IN LISTS files)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${CMAKE_CURRENT_BINARY_DIR}/${file} SYMBOLIC)
  endforeach()
endif()
