# Each short example checks its own result, and so is a test too.
set(short_examples first custom_functor custom_recombination custom_space custom_updater ask_tell per_worker_and_batch
    neighbors custom_metric_and_split)

if(STARLING_LINT)
  starling_lint_together(examples ${short_examples} demo nist/main stripe/main)
  return()
endif()

foreach(name IN LISTS short_examples)
  starling_add_program(${name} ${name}.cpp)
  if(BUILD_TESTING)
    add_test(NAME example.${name} COMMAND ${name})
  endif()
endforeach()

starling_add_program(demo demo.cpp)
starling_add_program(fit_nist nist/main.cpp)
starling_add_program(fit_stripe stripe/main.cpp)
