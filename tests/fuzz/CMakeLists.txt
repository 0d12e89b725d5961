find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(nlohmann_json REQUIRED)

starling_add_program(fuzz arrays.cpp main.cpp model.cpp runs.cpp tree.cpp)
target_include_directories(fuzz PRIVATE ${PROJECT_SOURCE_DIR}/cli)
if(NOT STARLING_LINT)
  file(GLOB_RECURSE formats CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cli/formats/*.cpp)
  target_sources(fuzz PRIVATE ${formats} ${PROJECT_SOURCE_DIR}/cli/process/interruption.cpp
                              ${PROJECT_SOURCE_DIR}/cli/commands/segment/stored_model.cpp)
  set_target_properties(fuzz PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set_source_files_properties(model.cpp runs.cpp tree.cpp ${PROJECT_SOURCE_DIR}/cli/formats/clouds/laz.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(fuzz PRIVATE -fsanitize=fuzzer OpenSSL::Crypto nlohmann_json::nlohmann_json archive csv lzf matio z)
  add_dependencies(fuzz starling_gdal)
endif()
