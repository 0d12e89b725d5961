# Each short example checks its own result, and so is a test too.
set(short_examples first custom_functor custom_recombination custom_space custom_updater ask_tell per_worker_and_batch
    simulate permutation neighbors custom_metric_and_split few_labels)
set(programs ${short_examples} demo fit_nist:nist/main fit_stripe:stripe/main fit_dwarf:nbody/main
    find_sites:gibbs/main draw_niches:niches/main register_scans:icp/main)
if(TARGET starling::mpi)
  list(APPEND programs fit_stripe_mpi:stripe/on_ranks)
  set(needs_fit_stripe_mpi starling::mpi)
endif()
if(TARGET starling::mpi AND TARGET starling::nats)
  list(APPEND programs everywhere:engines/main)
  set(needs_everywhere starling::mpi starling::nats)
endif()

if(BUILD_TESTING)
  starling_join_programs(examples ${programs})
  target_link_libraries(examples PRIVATE starling::compiled ${needs_fit_stripe_mpi} ${needs_everywhere})
  starling_link_c_library(examples stb stb/stb_image_write.h)
  foreach(name IN LISTS short_examples)
    add_test(NAME example.${name} COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  endforeach()
  set(test_icp /usr/bin/python3 -B ${PROJECT_SOURCE_DIR}/tests/examples/icp.py
      ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/register_scans)
  add_test(NAME example.register_scans COMMAND ${test_icp} Synthetic)
  if(NOT "$ENV{STARLING_DATA_DIR}" STREQUAL "")
    add_test(NAME example.register_scans.lidar COMMAND ${test_icp} Lidar)
    set_tests_properties(example.register_scans.lidar PROPERTIES ENVIRONMENT STARLING_DATA_DIR=$ENV{STARLING_DATA_DIR})
  endif()
else()
  # The demo alone is built soonest from the headers.
  foreach(program IN LISTS programs)
    starling_read_program(${program} name file)
    starling_add_program(${name} ${file})
    target_link_libraries(${name} PRIVATE $<$<NOT:$<STREQUAL:${name},demo>>:starling::compiled> ${needs_${name}})
  endforeach()
  starling_link_c_library(draw_niches stb stb/stb_image_write.h)
endif()

# It specialises a template of the library, which it could not do from a namespace of its own.
starling_add_program(custom_coding custom_coding.cpp)
target_link_libraries(custom_coding PRIVATE starling::compiled)
add_test(NAME example.custom_coding COMMAND custom_coding)

if(TARGET starling::boinc)
  starling_add_program(decay_app engines/boinc_app.cpp)
  target_link_libraries(decay_app PRIVATE starling::boinc)
endif()
