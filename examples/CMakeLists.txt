set(short_examples first custom_functor custom_recombination custom_space custom_updater ask_tell per_worker_and_batch
    simulate permutation neighbors custom_metric_and_split few_labels)

if(STARLING_LINT)
  starling_join_programs(examples ${short_examples} demo nist/main stripe/main nbody/main gibbs/main niches/main)
  return()
endif()

# Each short example checks its own result, and so is a test too.
if(BUILD_TESTING)
  starling_join_programs(examples ${short_examples} demo)
endif()
foreach(name IN LISTS short_examples)
  if(BUILD_TESTING)
    add_test(NAME example.${name} COMMAND examples ${name})
  else()
    starling_add_program(${name} ${name}.cpp)
  endif()
endforeach()

if(NOT BUILD_TESTING)
  starling_add_program(demo demo.cpp)
endif()
starling_add_program(fit_nist nist/main.cpp)
starling_add_program(fit_stripe stripe/main.cpp)
starling_add_program(fit_dwarf nbody/main.cpp)
starling_add_program(find_sites gibbs/main.cpp)
starling_add_program(draw_niches niches/main.cpp)
starling_link_c_library(draw_niches stb stb/stb_image_write.h)
